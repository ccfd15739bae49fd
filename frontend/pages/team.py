"""Members, invitations and tokens."""

from typing import Any

from django import forms
from django.contrib.auth import login
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from athletes import staffing
from athletes.access import get_athlete, visible_athletes
from athletes.models import Athlete
from frontend.forms import InvitationForm, MemberForm, NewPasswordForm, TokenForm
from frontend.pages.base import PageRequest, confirm_page, form_page, page, posted, submit
from pulseline.teams import services
from pulseline.teams.access import TEAM_SESSION_KEY, require
from pulseline.teams.models import Invitation, Membership, User
from pulseline.teams.scoping import team_scope
from pulseline.teams.tokens import create_token, visible_tokens


@page
def team_page(request: PageRequest) -> HttpResponse:
    require(request.actor.is_owner)
    names = dict(Athlete.objects.values_list("pk", "name"))
    members = [(member, [names[pk] for pk in staffing.assigned_ids(member)]) for member in staffing.members()]
    return render(request, "pages/team.html", {"members": members, "invitations": services.open_invitations()})


@page
def invite(request: PageRequest) -> HttpResponse:
    require(request.actor.is_owner)
    form = InvitationForm(*posted(request), athletes=Athlete.objects.all())
    context = {"title": "Invite someone", "back": reverse("team")}
    if made := submit(form, lambda values: staffing.invite(request.actor.membership, **values)):
        invitation, secret = made
        text = f"Send this link to {invitation.email}. It works once, within a week, and is not shown again."
        link = services.invitation_link(request, secret)
        return render(request, "pages/secret.html", {**context, "text": text, "secret": link})
    return render(request, "pages/form.html", {**context, "form": form, "button": "Make a link"})


@page
def edit_member(request: PageRequest, pk: int) -> HttpResponse:
    member = _member(request, pk)
    current = {"role": member.role, "athlete_ids": staffing.assigned_ids(member)}
    form = MemberForm(*posted(request), initial=current, athletes=Athlete.objects.all())
    return form_page(
        request, form, lambda values: staffing.change_member(member, **values), back=reverse("team"), title=member.user
    )


@page
def remove_member(request: PageRequest, pk: int) -> HttpResponse:
    member = _member(request, pk)
    return confirm_page(
        request,
        lambda: services.remove_member(member),
        back=reverse("team"),
        title=f"Remove {member.user} from the team?",
        text="Their access and their tokens end at once. No athlete's data is deleted.",
        button="Remove",
    )


def _member(request: PageRequest, pk: int) -> Membership:
    member = get_object_or_404(Membership, pk=pk)
    require(request.actor.is_owner)
    return member


@page
@require_POST
def withdraw_invitation(request: PageRequest, pk: int) -> HttpResponse:
    invitation = get_object_or_404(Invitation, pk=pk)
    require(request.actor.is_owner)
    invitation.delete()
    return redirect("team")


def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = services.find_invitation(secret)
    if invitation is None:
        return render(request, "pages/invitation_gone.html", status=404)
    user = User.objects.filter(email=invitation.email).first()
    if user and user != request.user:
        if request.user.is_authenticated:
            return render(request, "pages/invitation_gone.html", {"meant_for": invitation.email}, status=403)
        return redirect_to_login(request.path)

    def accept(values: dict[str, Any]) -> None:
        with team_scope(invitation.team_id):
            member = staffing.accept(invitation, user=user, **values)
        login(request, member.user)
        request.session[TEAM_SESSION_KEY] = str(member.team_id)

    form = (forms.Form if user else NewPasswordForm)(*posted(request))
    text = f"You are invited as {invitation.role}, with the address {invitation.email}."
    return form_page(request, form, accept, back="/", title=f"Join {invitation.team}", text=text, button="Join")


@page
@require_POST
def switch_team(request: PageRequest) -> HttpResponse:
    # The choice is only ever compared with the user's own memberships.
    request.session[TEAM_SESSION_KEY] = request.POST.get("team")
    return redirect("roster")


@page
def tokens_page(request: PageRequest) -> HttpResponse:
    actor = request.actor
    form = TokenForm(*posted(request), athletes=visible_athletes(actor))

    def create(values: dict[str, Any]) -> str:
        athlete_id = get_athlete(actor, values["athlete"].pk, write=True).pk if values["athlete"] else None
        return create_token(actor, name=values["name"], athlete_id=athlete_id)[1]

    if secret := submit(form, create):
        text = "Send it in the header “Authorization: Bearer …”. It is not shown again."
        context = {"title": "Your new token", "text": text, "secret": secret, "back": request.path}
        return render(request, "pages/secret.html", context)
    names = dict(visible_athletes(actor).values_list("pk", "name"))
    tokens = [(token, names.get(token.athlete_id or 0)) for token in visible_tokens(actor)]
    return render(request, "pages/tokens.html", {"form": form, "tokens": tokens})


@page
@require_POST
def revoke_token(request: PageRequest, pk: int) -> HttpResponse:
    get_object_or_404(visible_tokens(request.actor), pk=pk).delete()
    return redirect("tokens")
