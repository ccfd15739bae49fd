from urllib.parse import urlsplit

from django.test import Client
from django.utils import timezone

from pulseline.teams.models import Invitation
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


def test_an_invitation_expires(owner, api, client):
    link = invite(api, email="new@example.com", role="analyst")
    with owner.scope():
        Invitation.objects.update(expires_at=timezone.now())
    assert client.get(link).status_code == 404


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
