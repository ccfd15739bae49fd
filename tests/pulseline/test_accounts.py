import io
import json
import re
import time
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal import auth as totp
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from pulseline.teams.models import Team, Token
from tests.support.teams import PASSWORD, Api


def createteam(*arguments):
    call_command("createteam", *arguments, stdout=(printed := io.StringIO()))
    return printed.getvalue()


def signs_in(email, password):
    client = Client()
    client.post("/accounts/login/", {"login": email, "password": password})
    return client.get("/").status_code == 200


def test_createteam_makes_an_owner_who_can_sign_in_and_a_token(owner, monkeypatch):
    monkeypatch.setenv("PULSELINE_OWNER_PASSWORD", PASSWORD)
    made = json.loads(createteam("Club", "--owner", "Boss@Example.com", "--json"))
    assert signs_in("BOSS@example.com", PASSWORD)
    assert not signs_in("boss@example.com", "something else")
    assert Api(made["token"]).results("members/")[0]["role"] == "owner"


def test_without_a_password_there_is_a_link_that_works_once(owner, client):
    link = urlsplit(createteam("Club", "--owner", "boss@example.com").split()[-1]).path
    client.post(client.get(link).url, {"password1": PASSWORD, "password2": PASSWORD})
    assert signs_in("boss@example.com", PASSWORD)
    assert "Bad Token" in Client().get(link, follow=True).text


@pytest.mark.parametrize(("email", "password"), [("not an address", PASSWORD), ("boss@example.com", "short")])
def test_createteam_refuses_bad_input(owner, monkeypatch, email, password):
    monkeypatch.setenv("PULSELINE_OWNER_PASSWORD", password)
    with pytest.raises(CommandError):
        createteam("Club", "--owner", email)


def test_guessing_passwords_locks_the_sign_in(owner):
    email = owner.membership.user.email
    for _ in range(6):
        signs_in(email, "a guess")
    assert not signs_in(email, PASSWORD)


def test_nobody_can_sign_up_unasked(owner, client):
    assert client.get("/accounts/signup/").status_code == 404


def test_a_password_can_be_reset_by_email(owner, client, mailoutbox):
    client.post("/accounts/password/reset/", {"email": owner.membership.user.email})
    assert "/accounts/password/reset/key/" in mailoutbox[0].body
    assert client.post("/accounts/password/reset/", {"email": "nobody@example.com"}).status_code == 302
    assert len(mailoutbox) == 1


def test_a_token_is_stored_as_a_digest_and_can_be_revoked(owner, api):
    made = api.create("tokens/", name="script")
    with owner.scope():
        assert made["token"][3:] not in str(list(Token.objects.values()))
    assert Api(made["token"]).results("athletes/") == []
    api.remove(f"tokens/{made['id']}/")
    Api(made["token"]).call("get", "athletes/", status=401)


def test_a_deactivated_user_loses_their_tokens(owner, api):
    owner.membership.user.is_active = False
    owner.membership.user.save()
    api.call("get", "athletes/", status=401)


def test_a_browser_cannot_write_to_the_api_from_another_site(owner):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(owner.membership.user)
    assert browser.get("/api/v1/athletes/").status_code == 200
    assert browser.post("/api/v1/athletes/", {"name": "x"}, content_type="application/json").status_code == 403


def test_a_token_can_expire(api, travel):
    api.call("post", "tokens/", {"name": "x", "expires_at": "2020-01-01T00:00Z"}, status=400)
    token = Api(api.create("tokens/", name="x", expires_at=timezone.now() + timedelta(days=1))["token"])
    token.read("me/")
    travel(days=1)
    token.call("get", "me/", status=401)


def code_for(secret):
    return totp.format_hotp_value(totp.hotp_value(secret, int(time.time()) // 30))


def test_two_factor_holds_at_sign_in_and_after_a_reset_until_the_operator_ends_it(owner, client, operator, mailoutbox):
    client.force_login(owner.membership.user)
    client.post(client.get("/accounts/2fa/totp/activate/").url, {"password": PASSWORD})
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret
    recovery = client.post("/accounts/2fa/totp/activate/", {"code": code_for(secret)}, follow=True).context[
        "unused_codes"
    ]
    assert secret not in str(list(Authenticator.objects.values()))
    assert not signs_in(owner.email, PASSWORD)

    for code, is_in in (("000000", False), (recovery[0], True), (recovery[0], False), (code_for(secret), True)):
        (browser := Client()).post("/accounts/login/", {"login": owner.email, "password": PASSWORD})
        browser.post("/accounts/2fa/authenticate/", {"code": code})
        assert (browser.get("/").status_code == 200) == is_in

    (thief := Client()).post("/accounts/password/reset/", {"email": owner.email})
    link = urlsplit(re.search(r"http\S+/key/\S+", mailoutbox[-1].body)[0]).path
    reset = thief.post(thief.get(link).url, {"password1": "another password", "password2": "another password"})
    assert (reset.url, thief.get("/").status_code) == ("/accounts/2fa/authenticate/", 302)
    operator.post("/admin/teams/user/", {"action": "end_two_factor", "_selected_action": owner.membership.user_id})
    assert signs_in(owner.email, "another password")


def test_only_the_operator_creates_teams_unless_they_allow_more(owner, athlete, client, settings):
    coach, rider = owner.add_member("coach"), owner.add_member("athlete", [athlete])
    form = {"team_name": "Own team", "email": "visitor@example.com", "password": PASSWORD}
    for allowed, made in (("operator", 0), ("coaches", 1), ("anyone", 3)):
        settings.NEW_TEAMS, before = allowed, Team.objects.count()
        for browser in (coach.browser, rider.browser, client):
            browser.post("/teams/new/", form)
        assert Team.objects.count() - before == made
    assert "Own team" in client.get("/team/").text
    assert "already has an account" in Client().post("/teams/new/", form | {"email": owner.email}).text
