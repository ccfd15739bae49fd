"""What athletes can do about their own data."""

from django.apps import apps

from pulseline.teams.models import User
from pulseline.teams.scoping import all_teams
from tests.support import files
from tests.support.athletes import fill
from tests.support.days import check_in, day
from tests.support.teams import Api, Person, run_jobs


def log(api, path="audit-log/"):
    return [(entry["action"], entry["by_email"], entry["email"]) for entry in reversed(api.results(path))]


def test_an_athlete_revokes_a_coach_and_only_they_can_undo_it(owner, api, athlete):
    coach, own, path = (
        owner.add_member("coach", [athlete]),
        owner.add_member("athlete", [athlete]),
        f"athletes/{athlete}/",
    )
    app = Api(coach.api.create(f"{path}tokens/", name="app")["token"])
    owner.add_member("analyst")
    assert [one["email"] for one in own.api.results(f"{path}access/")] == [owner.email, coach.email, own.email]
    revocation = {"email": coach.email, "is_revoked": True}
    for other in (api, coach.api, app):
        other.call("post", f"{path}access/", revocation, status=403)
    own.api.call("post", f"{path}access/", revocation | {"email": owner.email}, status=400)

    own.api.call("post", f"{path}access/", revocation, status=204)
    coach.api.call("get", path, status=404)
    app.call("get", path, status=401)
    api.call("patch", f"members/{coach.membership.pk}/", {"athlete_ids": [athlete]}, status=400)
    api.remove(f"members/{coach.membership.pk}/")
    coach.browser.post(api.create("invitations/", email=coach.email, role="coach", athlete_ids=[athlete])["link"])
    assert coach.browser.get(f"/{path}").status_code == 404

    own.browser.post(f"/{path}data/", {"email": coach.email})
    assert coach.browser.get(f"/{path}").status_code == 200
    assert log(own.api, f"{path}audit-log/")[-2:] == [(one, own.email, coach.email) for one in ("revoked", "restored")]


def test_an_athlete_sees_and_ends_the_tokens_that_act_as_them(owner, api, athlete):
    own, made = owner.add_member("athlete", [athlete]), api.create(f"athletes/{athlete}/tokens/", name="Coach’s app")
    assert "Coach’s app" in own.browser.get(f"/athletes/{athlete}/data/").text
    assert len(own.api.results("tokens/")) == 2
    own.api.remove(f"tokens/{made['id']}/")
    Api(made["token"]).call("get", "athletes/", status=401)


def test_notes_never_reach_the_athlete(owner, api, athlete):
    coach, colleague, own = (owner.add_member(role, [athlete]) for role in ("coach", "coach", "athlete"))
    note = coach.api.create(f"athletes/{athlete}/notes/", text="Confidential")["id"]
    assert "Confidential" in colleague.browser.get(f"/athletes/{athlete}/notes/").text
    colleague.api.call("patch", f"notes/{note}/", {"text": "x"}, status=403)
    for client in (own.api, Api(coach.api.create(f"athletes/{athlete}/tokens/", name="app")["token"])):
        client.call("get", f"athletes/{athlete}/notes/", status=403)
        client.call("get", f"notes/{note}/", status=404)
    assert own.browser.get(f"/athletes/{athlete}/notes/").status_code == 403
    for page in ("", "today/", "comments/", "data/"):
        shown = own.browser.get(f"/athletes/{athlete}/{page}").text
        assert ("Confidential" in shown, "/notes/" in shown) == (False, False)
    coach.browser.post(f"/notes/{note}/edit/", {"text": "Changed"})
    assert api.read(f"notes/{note}/")["text"] == "Changed"


def test_an_archived_athlete_is_off_the_roster_and_keeps_everything(owner, api, athlete):
    own = owner.add_member("athlete", [athlete])
    api.create(f"athletes/{athlete}/races/", date=day(3), name="Race")
    own.api.call("patch", f"athletes/{athlete}/", {"archived": True}, status=403)
    api.change(f"athletes/{athlete}/", archived=True)
    check_in(own.api, athlete, ill=True)
    run_jobs()
    assert [api.results(path) for path in ("roster/", "race-board/", "notices/")] == [[], [], []]
    assert "Test Rider" in owner.browser.get("/athletes/archived/").text
    assert "is archived" in own.browser.get("/", follow=True).text
    owner.browser.post(f"/athletes/{athlete}/archive/", {"back": ""})
    assert [len(api.results(path)) for path in ("roster/", "race-board/")] == [1, 1]


def test_erasure_leaves_no_row_file_or_address(owner, api, media, operator):
    def tables():
        with all_teams():
            return {model: list(model._base_manager.values()) for model in apps.get_models()}

    kept = api.add_athlete("Kept")
    api.upload(kept, files.ride(0, 5))
    run_jobs()
    coach, before, stored = owner.add_member("coach", [kept]), tables(), media()
    athlete = api.add_athlete("Erasable Name", email="erasable@example.com")
    fill(api, athlete, "Erasable")
    api.create("invitations/", email="erasable.parent@example.com", role="athlete", athlete_ids=[athlete])
    api.change(f"members/{coach.membership.pk}/", athlete_ids=[kept, athlete])
    own = owner.add_member("athlete", [athlete])
    Api(own.api.create(f"athletes/{athlete}/tokens/", name="own")["token"]).export(athlete)
    operator.post(f"/admin/athletes/athlete/{athlete}/change/", {"name": "Erasable Too", "time_zone": "UTC"})
    run_jobs()
    assert len(api.results(f"athletes/{athlete}/models/")) >= 2
    coach.api.call("delete", f"athletes/{athlete}/", status=403)

    assert "Type “Erasable Too”" in own.browser.post(f"/athletes/{athlete}/erase/", {"name": "x"}).text
    own.browser.post(f"/athletes/{athlete}/erase/", {"name": "erasable too"})
    run_jobs()
    after = tables()
    grown = {
        model.__name__: after[model][len(rows) :] for model, rows in before.items() if len(after[model]) != len(rows)
    }
    assert (grown.keys(), [event["kind"] for event in grown["Event"]]) == ({"AuditEntry", "Event"}, ["athlete.deleted"])
    assert ("erasable" in str(after).lower(), own.email in str(after), media()) == (False, False, stored)
    assert [entry for entry in log(api) if entry[0] in ("exported", "erased")] == [
        ("exported", "", ""),
        ("erased", "", ""),
    ]


def test_erasure_in_one_team_keeps_an_account_that_is_in_another(owner, api, athlete):
    other = Person.new_owner()
    other.browser.post(api.create("invitations/", email=other.email, role="athlete", athlete_ids=[athlete])["link"])
    api.remove(f"athletes/{athlete}/")
    assert (len(api.results("members/")), other.browser.get("/team/").status_code) == (1, 200)


def test_an_athlete_who_has_left_is_erased_by_an_owner_with_their_account(owner, api, athlete):
    coach, own = (owner.add_member(role, [athlete]) for role in ("coach", "athlete"))
    own.api.call("post", "me/leave/", {"team_id": owner.membership.team_id}, status=204)
    coach.api.call("delete", f"athletes/{athlete}/", status=403)
    api.remove(f"athletes/{athlete}/")
    assert (User.objects.filter(email=own.email).count(), own.email in str(log(api))) == (0, False)
