import re
from urllib.parse import urlsplit

from django.test import Client

from pulseline.teams import invitations
from pulseline.teams.models import Team, User
from pulseline.teams.services import create_team
from tests.support.teams import PASSWORD, Api, Person


def invite(api, **body):
    return urlsplit(api.create("invitations/", **body)["link"]).path


def ids(api):
    return [athlete["id"] for athlete in api.results("athletes/")]


def test_an_invitation_makes_an_account_once(api, athlete, client):
    api.add_athlete("Not assigned")
    link = invite(api, email="new@example.com", role="coach", athlete_ids=[athlete])
    assert "too short" in client.post(link, {"password": "abc"}).text
    roster = client.post(link, {"password": PASSWORD}, follow=True).text
    assert "Test Rider" in roster
    assert "Not assigned" not in roster
    assert Client().get(link).status_code == 404


def test_an_invitation_expires(api, client, travel):
    link = invite(api, email="new@example.com", role="analyst")
    travel(days=6)
    assert (client.get(link).status_code, client.get(link.replace(".", ".x")).status_code) == (200, 404)
    travel(days=1)
    assert client.post(link, {"password": PASSWORD}).status_code == 404


def test_an_invitation_cannot_take_over_an_existing_account(owner, api, athlete, client):
    other = Person.new_owner()
    link = invite(api, email=other.membership.user.email, role="coach", athlete_ids=[athlete])
    assert client.post(link, {"password": "chosen by the inviter"}).url.startswith("/accounts/login/")
    assert owner.browser.post(link).status_code == 403
    assert "Test Rider" in other.browser.post(link, follow=True).text
    assert "Test Rider" not in other.browser.post("/team/switch/", {"team": other.membership.team_id}, follow=True).text


def test_switching_to_a_foreign_team_does_nothing(owner, athlete):
    reply = Person.new_owner().browser.post("/team/switch/", {"team": owner.membership.team_id}, follow=True)
    assert "Test Rider" not in reply.text


def test_a_coach_is_assigned_the_athletes_they_add(owner, athlete):
    coach = owner.add_member("coach")
    added = coach.api.add_athlete("Their own")
    assert (ids(coach.api), ids(owner.api)) == ([added], [athlete, added])


def test_only_the_teams_athletes_can_be_assigned(owner, api):
    coach, foreign = owner.add_member("coach"), Person.new_owner().api.add_athlete()
    api.call("patch", f"members/{coach.membership.pk}/", {"athlete_ids": [foreign]}, status=400)


def test_the_last_owner_stays(owner, api):
    api.call("patch", f"members/{owner.membership.pk}/", {"role": "coach"}, status=400)
    api.call("delete", f"members/{owner.membership.pk}/", status=400)
    owner.add_member("owner")
    assert api.change(f"members/{owner.membership.pk}/", role="coach")["role"] == "coach"


def test_an_athlete_token_acts_as_that_athlete_only(api, athlete):
    api.add_athlete("Someone else")
    own = Api(api.create(f"athletes/{athlete}/tokens/", name="watch")["token"])
    assert ids(own) == [athlete]
    assert own.change(f"athletes/{athlete}/", weight_kg=61)["weight_kg"] == 61
    for method, path in [
        ("post", "athletes/"),
        ("delete", f"athletes/{athlete}/"),
        ("post", "tokens/"),
        ("post", f"athletes/{athlete}/tokens/"),
        ("get", "members/"),
    ]:
        own.call(method, path, {"name": "x"}, status=403)


def test_a_token_never_outranks_its_maker(owner, api, athlete):
    coach = owner.add_member("coach", [athlete])
    token, member = Api(coach.api.create(f"athletes/{athlete}/tokens/", name="x")["token"]), coach.membership.pk
    api.change(f"members/{member}/", role="analyst")
    token.call("patch", f"athletes/{athlete}/", {"name": "x"}, status=403)
    api.change(f"members/{member}/", athlete_ids=[])
    assert ids(token) == []
    api.remove(f"members/{member}/")
    token.call("get", "athletes/", status=401)
    assert coach.browser.get("/").status_code == 403


def test_an_account_made_from_an_invitation_does_not_inherit_a_new_team(api, client):
    client.post(invite(api, email="someone@example.com", role="coach"), {"password": PASSWORD})
    assert client.get("/").status_code == 200
    made = create_team(name="Theirs", owner_email="someone@example.com", password=None)
    assert (client.get("/").status_code, made.user.check_password(PASSWORD)) == (302, False)


def test_invitations_end_with_their_makers_ownership_or_a_newer_one(owner, api, client):
    removed, demoted = owner.add_member("owner"), owner.add_member("owner")
    links = [invite(by.api, email=f"{n}@example.com", role="owner") for n, by in enumerate([removed, demoted, owner])]
    api.remove(f"members/{removed.membership.pk}/")
    api.change(f"members/{demoted.membership.pk}/", role="coach")
    links.append(invite(api, email="2@example.com", role="analyst"))
    assert [client.get(link).status_code for link in links] == [404, 404, 404, 200]


def test_a_link_without_an_address_serves_one_person_and_takes_over_no_account(owner, api, client):
    link, other = invite(api, role="coach"), Person.new_owner()
    assert "already in this team" in owner.browser.post(link).text
    assert "already has an account" in client.post(link, {"email": other.email.upper(), "password": PASSWORD}).text
    client.post(link, {"email": "own@example.com", "password": PASSWORD, "name": "Own Name"})
    assert other.browser.post(link).status_code == 404
    assert [(one["email"], one["name"]) for one in api.results("members/")[1:]] == [("own@example.com", "Own Name")]


def test_inviting_everyone_mails_each_address_once(owner, api, athlete, settings, mailoutbox, client):
    first, sibling = (api.add_athlete(name, email="Home@example.com") for name in ("A", "B"))
    parent = owner.add_member("athlete", [api.add_athlete("Joined")])
    api.change(f"athletes/{athlete}/", email=parent.email)
    api.change(f"athletes/{api.add_athlete('Gone')}/", archived=True)
    assert "no email" in api.call("post", "invitations/athletes/", {"send_email": True}, status=400)["send_email"][0]
    settings.SENDS_EMAIL = True
    made = api.create("invitations/athletes/", send_email=True)["results"]
    assert [(one["athlete_ids"], one["email"]) for one in made] == [
        ([first], "home@example.com"),
        ([sibling], ""),
        ([athlete], ""),
    ]
    assert api.create("invitations/athletes/")["results"] == []
    assert {one["link"] for one in owner.add_member("owner").api.results("invitations/")} == {None}
    for _ in range(2):
        invitations.send_due()
    (mail,) = mailoutbox
    link = urlsplit(re.search(r"http\S+", mail.body)[0]).path
    assert client.post(link, {"password": PASSWORD}, follow=True).redirect_chain[-1][0] == f"/athletes/{first}/today/"


def test_no_role_can_raise_itself(owner, api, athlete):
    hidden, people = (
        api.add_athlete("Hidden"),
        [owner.add_member(role, [athlete]) for role in ("coach", "analyst", "athlete")],
    )
    before, more = (
        api.results("members/"),
        {"role": "owner", "athlete_ids": [athlete, hidden], "email": "alt@example.com"},
    )
    as_athlete = Api(api.create(f"athletes/{athlete}/tokens/", name="app")["token"])
    for person, client in [*((one, one.api) for one in people), (owner, as_athlete)]:
        own = f"members/{person.membership.pk}/"
        for method, path in [
            ("patch", own),
            ("post", f"{own}transfer/"),
            ("delete", f"members/{owner.membership.pk}/"),
            ("post", "invitations/"),
            ("post", "invitations/athletes/"),
            ("patch", "team/"),
        ]:
            client.call(method, path, more, status=403)
        client.call("post", f"athletes/{hidden}/access/", {"email": owner.email, "is_revoked": False}, status=404)
        client.call("post", f"athletes/{hidden}/tokens/", {"name": "x"}, status=404)
    as_athlete.call("post", "me/leave/", {"team_id": owner.membership.team_id}, status=403)
    for person in people:
        own = f"/members/{person.membership.pk}/"
        for path in (f"{own}edit/", f"{own}transfer/", "/team/invite/", "/team/invite-athletes/"):
            assert person.browser.post(path, more).status_code == 403
        person.browser.post("/account/", {"units": "metric", "time_zone": "UTC", "is_superuser": "on"})
        person.browser.post(invite(api, role="owner"))
        assert person.browser.get("/admin/").status_code == 302
    assert api.results("members/") == before
    newcomer = Client()
    newcomer.post(
        invite(api, email="new@example.com", role="analyst"), more | {"password": PASSWORD, "is_superuser": 1}
    )
    joined = api.results("members/")[-1]
    assert [joined[name] for name in ("email", "role", "athlete_ids")] == ["new@example.com", "analyst", []]
    assert newcomer.get("/admin/").status_code == 302


def test_handing_over_and_leaving_are_logged(owner, api, athlete):
    heir, own = owner.add_member("analyst"), owner.add_member("athlete", [athlete])
    team = {"team_id": owner.membership.team_id}
    assert "needs an owner" in owner.browser.post("/account/leave/", team).text
    api.call("post", f"members/{own.membership.pk}/transfer/", status=400)
    api.call("post", f"members/{heir.membership.pk}/transfer/", status=200)
    assert (api.read("me/")["role"], ids(api), heir.api.read("me/")["role"]) == ("coach", [athlete], "owner")
    assert "switched teams" in owner.browser.post("/account/leave/", {"team_id": 0}).text
    api.call("post", "me/leave/", team, status=204)
    api.call("get", "me/", status=401)
    assert owner.browser.get(f"/athletes/{athlete}/").status_code == 403
    seen = [(one["action"], one["email"]) for one in reversed(own.api.results(f"athletes/{athlete}/audit-log/"))]
    of_owner = [(action, owner.email) for action in ("changed_role", "gave_access", "ended_access")]
    assert seen[-4:] == [("changed_role", heir.email), *of_owner]
    assert heir.api.results("audit-log/")[0]["action"] == "left"


def test_the_last_member_takes_an_empty_team_along_and_can_delete_their_account(owner):
    assert owner.browser.post("/account/delete/").status_code == 403
    owner.browser.post("/account/leave/", {"team_id": owner.membership.team_id})
    owner.browser.post("/account/delete/")
    assert (Team.objects.count(), User.objects.count()) == (0, 0)


def test_a_new_invitation_ends_an_athletes_earlier_link(api, athlete, client):
    stray = invite(api, role="athlete", athlete_ids=[athlete])
    invite(api, email="rider@example.com", role="athlete", athlete_ids=[athlete])
    assert client.get(stray).status_code == 404
    assert [entry["action"] for entry in api.results("audit-log/")[:2]] == ["invited", "withdrew"]


def test_a_form_that_was_opened_for_one_team_does_not_act_on_another(owner, api):
    (browser := Client(enforce_csrf_checks=True)).force_login(owner.membership.user)
    other = create_team(name="Other", owner_email=owner.email, password=None)
    opened = {"csrfmiddlewaretoken": str(browser.get("/athletes/new/").context["csrf_token"])}
    assert browser.post("/team/switch/", opened | {"team": other.team_id}).status_code == 302
    reply = browser.post("/athletes/new/", opened | {"name": "Misplaced", "time_zone": "UTC"})
    assert (reply.status_code, "switched teams" in reply.text) == (403, True)
