"""An owner's pages: members, invitations and the audit log."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from athletes import inviting, staffing
from athletes.access import athlete_names
from athletes.models import Athlete
from frontend.pages.base import PageRequest, confirm_page, form_page, page, posted
from frontend.team_forms import InvitationForm, InviteAllForm, MemberForm, TeamForm
from pulseline.teams.access import require
from pulseline.teams.invitations import can_email, link_of, open_invitations
from pulseline.teams.models import AuditEntry, Invitation, Membership
from pulseline.teams.services import rename_team

ENTRIES_PER_PAGE, MEMBERS_PER_PAGE = 50, 100


@page
def team_page(request: PageRequest) -> HttpResponse:
    require(request.actor.is_owner)
    names, own = athlete_names(Athlete.objects.all()), request.actor.membership
    members = Paginator(staffing.members(), MEMBERS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "page": members,
        "members": [(member, [names.get(pk) for pk in staffing.assigned_ids(member)]) for member in members],
        "uninvited": len(inviting.uninvited()),
        "own": own,
    }
    return render(request, "pages/team.html", context)


@page
def invitations_page(request: PageRequest) -> HttpResponse:
    require(request.actor.is_owner)
    names = athlete_names(Athlete.objects.all())
    shown = Paginator(open_invitations(), MEMBERS_PER_PAGE).get_page(request.GET.get("page"))
    rows = [(one, names.get(one.as_athlete_id or 0), link_of(request, request.actor, one)) for one in shown]
    return render(request, "pages/invitations.html", {"page": shown, "rows": rows})


@page
def rename(request: PageRequest) -> HttpResponse:
    require(request.actor.is_owner)
    form = TeamForm(*posted(request), initial={"team_name": request.actor.membership.team.name})
    return form_page(
        request,
        form,
        lambda values: rename_team(request.actor, values["team_name"]),
        back=reverse("team"),
        title="Rename the team",
    )


@page
def invite(request: PageRequest) -> HttpResponse:
    require(request.actor.is_owner)
    form = InvitationForm(*posted(request), can_email=can_email(request.actor.membership.team))

    def act(values: dict[str, Any]) -> str:
        inviting.invite(request.actor, **values)
        return reverse("invitations")

    return form_page(request, form, act, back=reverse("team"), title="Invite someone", button="Invite")


@page
def invite_athletes(request: PageRequest) -> HttpResponse:
    require(request.actor.is_owner)
    athletes = inviting.uninvited()
    form = InviteAllForm(posted(request)[0], athletes, can_email(request.actor.membership.team))

    def act(values: dict[str, Any]) -> str:
        inviting.invite_athletes(request.actor, **values)
        return reverse("invitations")

    text = "Each gets a link of their own." if athletes else "Every athlete has a sign-in or an open invitation."
    return form_page(
        request, form, act, back=reverse("roster"), title="Invite the athletes", text=text, button="Invite them"
    )


@page
@require_POST
def withdraw_invitation(request: PageRequest, pk: int) -> HttpResponse:
    inviting.withdraw(request.actor, get_object_or_404(Invitation, pk=pk))
    return redirect("invitations")


@page
def edit_member(request: PageRequest, pk: int) -> HttpResponse:
    member = _member(request, pk)
    form = MemberForm(*posted(request), initial={"role": member.role, "athlete_ids": staffing.assigned_ids(member)})

    def act(values: dict[str, Any]) -> str | None:
        staffing.change_member(request.actor, member, **values)
        return reverse("roster") if member == request.actor.membership else None

    return form_page(request, form, act, back=reverse("team"), title=member.user.email)


@page
def transfer_ownership(request: PageRequest, pk: int) -> HttpResponse:
    member = _member(request, pk)

    def act() -> str:
        staffing.transfer_ownership(request.actor, member)
        return reverse("roster")

    text = "They become an owner, and you a coach of today’s athletes. Your open invitations end."
    title = f"Hand the team over to {member.user.email}?"
    return confirm_page(request, act, back=reverse("team"), title=title, text=text, button="Hand over")


@page
def remove_member(request: PageRequest, pk: int) -> HttpResponse:
    member = _member(request, pk)

    def act() -> str | None:
        staffing.remove_member(request.actor, member)
        return reverse("roster") if member == request.actor.membership else None

    text = "Their sign-ins and tokens for this team end at once. No athlete’s data is deleted."
    title = f"Remove {member.user.email} from the team?"
    return confirm_page(request, act, back=reverse("team"), title=title, text=text, button="Remove")


@page
def audit_page(request: PageRequest) -> HttpResponse:
    require(request.actor.is_owner)
    return render(request, "pages/audit_log.html", audit_context(request, AuditEntry.objects.all()))


def audit_context(request: PageRequest, entries: QuerySet[AuditEntry]) -> dict[str, Any]:
    shown = Paginator(entries, ENTRIES_PER_PAGE).get_page(request.GET.get("page"))
    names = athlete_names(Athlete.objects.filter(pk__in={entry.athlete_id or 0 for entry in shown}))
    return {"page": shown, "entries": [(entry, names.get(entry.athlete_id or 0)) for entry in shown]}


def _member(request: PageRequest, pk: int) -> Membership:
    member = get_object_or_404(Membership, pk=pk)
    require(request.actor.is_owner)
    return member
