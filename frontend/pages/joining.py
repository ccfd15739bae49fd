"""Joining, making, switching and leaving teams."""

from typing import Any

from allauth.decorators import rate_limit
from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from athletes import inviting, staffing
from athletes.access import own_athlete
from athletes.models import Athlete
from frontend.pages.base import PageRequest, form_page, outlasts_suspension, page, posted
from frontend.team_forms import LeavingForm, NewAccountForm, NewTeamAndAccountForm, TeamForm
from pulseline.teams.access import TEAM_SESSION_KEY, require
from pulseline.teams.accounts import create_account
from pulseline.teams.invitations import find_invitation
from pulseline.teams.models import Membership, User
from pulseline.teams.scoping import team_scope
from pulseline.teams.services import create_own_team, may_create_teams


@never_cache
@rate_limit(action="signup")
def join(request: HttpRequest, secret: str) -> HttpResponse:
    if (invitation := find_invitation(secret)) is None:
        return render(request, "pages/invitation_gone.html", status=404)
    user = _signed_in(request)
    if user and invitation.email not in ("", user.email):
        return render(request, "pages/invitation_gone.html", {"meant_for": invitation.email}, status=403)
    if not user and User.objects.filter(email=invitation.email).exists():
        return redirect_to_login(request.path)
    form = (forms.Form if user else NewAccountForm)(*posted(request))
    if invitation.email:
        form.fields.pop("email", None)

    def accept(values: dict[str, Any]) -> None:
        with transaction.atomic(), team_scope(invitation.team_id):
            member = inviting.accept(invitation, user or create_account(**{"email": invitation.email} | values))
        _enter(request, member)

    address = user.email if user else invitation.email
    with team_scope(invitation.team_id):
        athlete = Athlete.objects.filter(pk=invitation.as_athlete_id or 0).first()
    text = f"You are invited as {athlete or invitation.role}{f', with the address {address}' * bool(address)}."
    context = {"title": f"Join {invitation.team}", "text": text, "button": "Join", "offers_sign_in": not address}
    return form_page(request, form, accept, back="/", **context)


@never_cache
@rate_limit(action="signup")
def new_team(request: HttpRequest) -> HttpResponse:
    user = _signed_in(request)
    if not (user or may_create_teams(None)):
        return redirect_to_login(request.path)
    require(may_create_teams(user))

    def create(values: dict[str, Any]) -> None:
        name = values.pop("team_name")
        with transaction.atomic():
            member = create_own_team(user or create_account(**values), name)
        _enter(request, member)

    form = (TeamForm if user else NewTeamAndAccountForm)(*posted(request))
    context = {
        "title": "Create a team",
        "text": "You will be its owner.",
        "button": "Create",
        "offers_sign_in": not user,
    }
    return form_page(request, form, create, back="/", **context)


@login_required
@require_POST
def switch_team(request: HttpRequest) -> HttpResponse:
    # The choice is only ever compared with the user's own memberships.
    _choose_team(request, request.POST.get("team", "")[:20])
    return redirect("roster")


@page
@outlasts_suspension
def leave(request: PageRequest) -> HttpResponse:
    actor = request.actor
    if staffing.is_alone():
        text = "You are its only member and it has no athletes, so the team is deleted."
    elif actor.is_athlete:
        text = (
            "Your rides and other data stay with the team, and you can no longer reach them. "
            "To export or erase them, do that first under Access and data."
        )
    else:
        text = "Your sign-ins and tokens for this team end at once. Only a new invitation lets you back in."

    def act(_: object) -> str:
        staffing.leave(actor)
        _choose_team(request, "")
        return reverse("account")

    form = LeavingForm(*posted(request), initial={"team_id": actor.team_id})
    context = {"title": f"Leave {actor.membership.team}?", "text": text, "button": "Leave", "dangerous": True}
    return form_page(request, form, act, back=reverse("account"), athlete=own_athlete(actor), **context)


def _signed_in(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) else None


def _enter(request: HttpRequest, member: Membership) -> None:
    if not request.user.is_authenticated:
        login(request, member.user)
    _choose_team(request, str(member.team_id))


def _choose_team(request: HttpRequest, team_id: str) -> None:
    request.session[TEAM_SESSION_KEY] = team_id
    # A form that is still open for the other team must not act on this one.
    rotate_token(request)
