import socket
from datetime import timedelta

import pytest
from django.utils import timezone

from coaching.notices.mail import send_due
from coaching.notices.making import announce_rosters
from tests.support.days import add_rides, check_in
from tests.support.teams import Api, run_jobs
from worker.pipeline import catch_up


@pytest.fixture
def mail(settings, mailoutbox):
    """Runs the jobs and the mailer, and gives what went out."""
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://pulseline.example"

    def sent():
        mailoutbox.clear()
        run_jobs(["default"])
        send_due()
        return {message.to[0]: message for message in mailoutbox}

    return sent


def email(person):
    return person.membership.user.email


def texts(person):
    return [notice["text"] for notice in person.api.results("notices/")]


def test_an_alert_reaches_the_athletes_coaches_once_and_in_the_way_that_each_chose(owner, api, athlete, mail, travel):
    in_app, off, rider = (owner.add_member(role, [athlete]) for role in ("coach", "coach", "athlete"))
    unassigned = owner.add_member("coach")
    in_app.api.change("preferences/", alerts="app")
    off.api.change("preferences/", alerts="off")
    check_in(api, athlete, ill=True)
    ((to, message),) = mail().items()
    assert to == email(owner)
    assert f"https://pulseline.example/athletes/{athlete}/" in message.body
    assert [len(texts(person)) for person in (owner, in_app, off, rider, unassigned)] == [1, 1, 0, 0, 0]
    for is_ill, emails in ((True, 0), (True, 0), (False, 0), (True, 1)):
        travel(days=5)
        check_in(api, athlete, ill=is_ill)
        assert len(mail()) == emails


def test_silence_is_noticed_by_the_daily_run(owner, api, athlete, travel):
    add_rides(api, athlete, {-1: 50})
    travel(days=4)
    catch_up()
    run_jobs(["default"])
    assert texts(owner) == ["No data. No ride has arrived for 5 days: resting, or no longer syncing?"]


def test_a_failed_upload_is_reported_at_once(owner, api, athlete):
    api.upload(athlete, b"no ride")
    assert [text.partition(".")[0] for text in texts(owner)] == ["Upload failed"]


def test_comments_go_to_the_other_side_as_plain_text(owner, api, mail):
    athlete = api.add_athlete("Line\nBcc: x@example.com")
    rider, analyst = (owner.add_member(role, [athlete]) for role in ("athlete", "analyst"))
    rider.api.create(f"athletes/{athlete}/comments/", text="<b>Tired</b>")
    ((to, message),) = mail().items()
    assert (to, message.subject) == (email(owner), "Pulseline: Line Bcc: x@example.com wrote")
    assert (message.message().get_content_type(), message.message()["Bcc"]) == ("text/plain", None)
    assert "&lt;b&gt;Tired" in owner.browser.get("/notices/").text
    api.create(f"athletes/{athlete}/comments/", text="Rest")
    assert list(mail()) == [email(rider)]
    assert (texts(rider), texts(analyst)) == (["Rest"], [])


def test_what_was_read_or_may_no_longer_be_seen_is_not_sent(owner, api, athlete, mail):
    coach = owner.add_member("coach", [athlete])
    app = Api(api.create(f"athletes/{athlete}/tokens/", name="app")["token"])
    app.create(f"athletes/{athlete}/comments/", text="Private")
    for path in ("notices/", "preferences/"):
        app.call("get", path, status=403)
    api.change(f"members/{coach.membership.pk}/", athlete_ids=[])
    api.call("post", "notices/read/", {"ids": [api.results("notices/")[0]["id"]]}, status=204)
    assert (mail(), texts(coach)) == ({}, [])


def test_mail_that_fails_is_sent_later(owner, api, athlete, mail, settings, travel):
    check_in(api, athlete, injured=True)
    working = settings.EMAIL_BACKEND
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = deaf.getsockname()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        assert mail() == {}
    settings.EMAIL_BACKEND = working
    travel(minutes=16)
    assert list(mail()) == [email(owner)]
    travel(minutes=16)
    assert mail() == {}


def test_the_roster_goes_out_once_on_monday_morning_where_the_athletes_live(owner, api, mail, travel):
    own, other = (api.add_athlete(name, time_zone="Asia/Tokyo") for name in ("Assigned", "Another"))
    coach, quiet = owner.add_member("coach", [own]), owner.add_member("coach", [other])
    quiet.api.change("preferences/", monday_roster="off")
    now = timezone.now()
    sunday_evening = now.replace(hour=20, minute=5) + timedelta(days=13 - now.weekday())
    travel(seconds=(sunday_evening - now).total_seconds())
    sent = []
    for _ in range(3):
        announce_rosters()
        sent.append(mail())
        travel(hours=1)
    assert [set(one) for one in sent] == [set(), {email(owner), email(coach)}, set()]
    body = sent[1][email(coach)].body
    assert ("Assigned\n  Waiting. No rides yet." in body, "Another" in body) == (True, False)


def test_settings_are_saved_on_their_page(owner, api):
    form = api.read("preferences/") | {"alerts": "off", "highest_ramp": 6, "rules_on": ["drift", "ramp"]}
    assert "Nothing was saved" in owner.browser.post("/settings/", form | {"silent_after_days": 0}).text
    owner.browser.post("/settings/", form)
    saved = api.read("preferences/")
    assert (saved["alerts"], saved["highest_ramp"], len(saved["rules_off"])) == ("off", 6, 7)
