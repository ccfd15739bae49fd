"""The operator's lists that draw on several apps: teams with their usage, members and athletes."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Model, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.html import format_html

from athletes import erasure, services, staffing
from athletes.models import Athlete, Usage
from physiology.admin import retrain
from pulseline.jobs.models import Job, Status
from pulseline.teams.admin import TeamRowAdmin
from pulseline.teams.models import Membership, Role, Team, User
from pulseline.teams.scoping import team_scope
from pulseline.teams.services import set_suspended

admin.site.site_header = admin.site.site_title = "Pulseline admin"
admin.site.index_template = "admin/desk.html"


def total(rows: QuerySet[Any], team_path: str, aggregate: Any) -> Any:
    of_team = rows.filter(**{team_path: OuterRef("pk")}).order_by().values(team_path)
    return Coalesce(Subquery(of_team.annotate(total=aggregate).values("total")), 0)


def link(changelist: str, count: int, **filters: Any) -> str:
    return format_html('<a href="{}">{}</a>', reverse(f"admin:{changelist}_changelist", query=filters), f"{count:,}")


class DeletesEverything(admin.ModelAdmin):
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every row that goes too."""
        return (
            [f"{one}, with every ride, file and model" for one in objs],
            {self.opts.verbose_name_plural: len(objs)},
            set(),
            [],
        )


@admin.register(Team)
class TeamAdmin(DeletesEverything):
    list_display = [
        "name",
        "is_active",
        "members",
        "athletes",
        "rides",
        "hours",
        "storage",
        "failed_jobs",
    ]
    list_filter = ["is_suspended", "is_demo", "created_at"]
    search_fields = ["name"]
    readonly_fields = ["is_suspended", "created_at"]
    ordering = ["name"]
    list_per_page = 30
    actions = ["suspend", "resume"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        usage = {
            name: total(Usage.objects.all(), "athlete__team", Sum(name)) for name in ("rides", "timer_s", "size_bytes")
        }
        counted: dict[str, Any] = {
            "members": Membership.objects,
            "athletes": Athlete.objects,
            "failed": Job.objects.filter(status=Status.FAILED),
        }
        counts = {name: total(rows.all(), "team", Count("pk")) for name, rows in counted.items()}
        return (
            super().get_queryset(request).annotate(**{f"total_{name}": one for name, one in (usage | counts).items()})
        )

    @admin.display(description="Active", boolean=True, ordering="-is_suspended")
    def is_active(self, team: Team) -> bool:
        return not team.is_suspended

    @admin.display(ordering="total_members")
    def members(self, team: Any) -> str:
        return link("teams_membership", team.total_members, team__id__exact=team.pk)

    @admin.display(ordering="total_athletes")
    def athletes(self, team: Any) -> str:
        return link("athletes_athlete", team.total_athletes, team__id__exact=team.pk)

    @admin.display(ordering="total_rides")
    def rides(self, team: Any) -> str:
        return link("athletes_ride", team.total_rides, athlete__team__id__exact=team.pk)

    @admin.display(ordering="total_timer_s")
    def hours(self, team: Any) -> str:
        return f"{team.total_timer_s / 3600:,.0f}"

    @admin.display(description="Ride files", ordering="total_size_bytes")
    def storage(self, team: Any) -> str:
        return filesizeformat(team.total_size_bytes)

    @admin.display(ordering="total_failed")
    def failed_jobs(self, team: Any) -> str:
        return link("jobs_job", team.total_failed, team__id__exact=team.pk, status__exact=Status.FAILED)

    @admin.action(description="Suspend the selected teams")
    def suspend(self, request: Any, teams: QuerySet[Team]) -> None:
        for team in teams:
            set_suspended(request.user, team, True)

    @admin.action(description="Resume the selected teams")
    def resume(self, request: Any, teams: QuerySet[Team]) -> None:
        for team in teams:
            set_suspended(request.user, team, False)


class DeletesThroughServices(TeamRowAdmin):
    """The services write the audit log."""

    def log_deletions(self, request: Any, queryset: Any) -> Any:
        pass

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Model]) -> None:
        for row in queryset:
            self.delete_model(request, row)


@admin.register(Athlete)
class AthleteAdmin(DeletesEverything, DeletesThroughServices):
    list_display = ["name", "team", "group", "email", "archived", "simulated"]
    list_filter = ["archived", "simulated", "team"]
    search_fields = ["name", "email", "group", "team__name", "id__exact"]
    actions = [retrain]

    def athlete_id_of(self, row: Athlete) -> int:
        return row.pk

    def save_model(self, request: HttpRequest, obj: Athlete, form: Any, change: bool) -> None:
        with team_scope(obj.team_id):
            services.edit(obj, {name: getattr(obj, name) for name in form.changed_data})

    def delete_model(self, request: Any, obj: Any) -> None:
        with team_scope(obj.team_id):
            erasure.erase(request.user, obj)


class MembershipForm(forms.ModelForm):
    def clean_user(self) -> User:
        if (user := self.cleaned_data["user"]).is_self_made:
            raise ValidationError("Nothing shows that this address is theirs. Have them reset their password first.")
        return user

    def clean_role(self) -> str:
        role = self.cleaned_data["role"]
        if role != self.instance.role and Role.ATHLETE in (role, self.instance.role):
            raise ValidationError("The team’s owner gives and takes this role, since it goes with one athlete.")
        if self.instance.pk and role != Role.OWNER:
            with team_scope(self.instance.team_id):
                staffing.keep_an_owner(without=[self.instance])
        return role


@admin.register(Membership)
class MembershipAdmin(DeletesThroughServices):
    form = MembershipForm
    list_display = ["__str__", "team", "role"]
    list_filter = ["role", "team"]
    list_select_related = ["user", "team"]
    search_fields = ["user__email", "user__name", "team__name"]
    autocomplete_fields = ["user", "team"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return True

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> list[str]:
        return ["user", "team"] if obj else []

    def log_addition(self, request: Any, obj: Any, message: Any) -> Any:
        pass

    def log_change(self, request: Any, obj: Any, message: Any) -> Any:
        pass

    def save_model(self, request: Any, obj: Membership, form: Any, change: bool) -> None:
        with team_scope(obj.team_id):
            if change:
                staffing.change_member(request.user, obj, role=obj.role, athlete_ids=staffing.assigned_ids(obj))
            else:
                staffing.add_member(request.user, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *found, _, protected = super().get_deleted_objects(objs, request)
        for team in {member.team for member in objs}:
            try:
                with team_scope(team.pk):
                    staffing.keep_an_owner(without=objs)
            except ValidationError:
                protected.append(f"The last owner of {team}")
        return *found, set(), protected

    def delete_model(self, request: Any, obj: Any) -> None:
        with team_scope(obj.team_id):
            staffing.remove_member(request.user, obj)
