"""What every list in the admin shares, and the lists of accounts and their access."""

from importlib import import_module
from typing import Any

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db.models import Exists, FileField, Model, OuterRef, QuerySet
from django.http import HttpRequest

from pulseline.teams import accounts, audit
from pulseline.teams.access import memberships_of
from pulseline.teams.models import Action, AuditEntry, Invitation, Role, Token, User
from pulseline.teams.scoping import team_scope

# Their lists are registered when they are imported, and would show the secrets of authenticators.
import_module("allauth.account.admin")
import_module("allauth.mfa.admin")
admin.site.unregister([Group, EmailAddress, Authenticator])

SECRETS = ("digest", "nonce")


class TeamRowAdmin(admin.ModelAdmin):
    """Rows can be edited here, but not moved to another owner. They are added through the pages and the API."""

    list_filter = ["team"]
    search_fields = ["team__name"]
    ordering = ["-pk"]
    list_per_page = 30
    # Each would read the whole of a large table.
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> list[str]:
        return [
            field.name
            for field in self.opts.fields
            if (field.is_relation or not field.editable)
            and field.name not in SECRETS
            and not isinstance(field, FileField)
        ]

    # The admin's own log would keep a row's name after the athlete has been erased.
    def log_change(self, request: Any, obj: Any, message: Any) -> Any:
        self._audit(request.user, Action.EDITED, obj)

    def log_deletions(self, request: Any, queryset: Any) -> Any:
        for row in queryset:
            self._audit(request.user, Action.DELETED, row)

    def athlete_id_of(self, row: Any) -> int | None:
        return getattr(row, "athlete_id", None)

    def _audit(self, by: User, action: Action, row: Any) -> None:
        with team_scope(row.team_id):
            audit.record(by, action, athlete_ids=[self.athlete_id_of(row)], row=f"{self.opts.verbose_name} {row.pk}")


class ComputedRowAdmin(TeamRowAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


@admin.register(User)
class EmailUserAdmin(UserAdmin):
    list_display = ["email", "name", "is_active", "is_superuser", "has_two_factor", "last_login"]
    list_filter = ["is_active", "is_superuser", "is_self_made", "last_login"]
    search_fields = ["email", "name"]
    ordering = ["email"]
    fieldsets = [(None, {"fields": ["email", "name", "password", "is_active", "is_superuser"]})]
    add_fieldsets = ((None, {"fields": ["email", "usable_password", "password1", "password2"]}),)
    actions = ["make_password_link", "end_two_factor"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        authenticators = Authenticator.objects.filter(user=OuterRef("pk"), type=Authenticator.Type.TOTP)
        return super().get_queryset(request).annotate(has_authenticator=Exists(authenticators))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """A membership must end on its own first, so that its team keeps an owner and a record."""
        *found, _ = super().get_deleted_objects(objs, request)
        return *found, [f"{member} in {member.team}" for user in objs for member in memberships_of(user)]

    @admin.display(description="Two-factor", boolean=True)
    def has_two_factor(self, user: Any) -> bool:
        return user.has_authenticator

    @admin.action(description="Make a link to choose a new password")
    def make_password_link(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            self._audit_reset(request, user)
            self.message_user(request, f"For {user.email}, once, within three days: {accounts.password_link(user)}")

    @admin.action(description="Switch off two-factor sign-in")
    def end_two_factor(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            accounts.end_two_factor(user)
            self._audit_reset(request, user)

    def _audit_reset(self, request: Any, user: User) -> None:
        for member in memberships_of(user):
            with team_scope(member.team_id):
                own = member.assignments.values_list("athlete_id", flat=True) if member.role == Role.ATHLETE else [None]
                audit.record(request.user, Action.RESET_SIGN_IN, member, own)


@admin.register(AuditEntry)
class AuditEntryAdmin(ComputedRowAdmin):
    list_display = ["created_at", "team", "action", "by_email", "by_role", "email", "role", "athlete_id", "row"]
    list_filter = ["action", "created_at", "team"]
    search_fields = ["by_email", "email", "team__name", "athlete_id__exact"]

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


admin.site.register(
    Token,
    ComputedRowAdmin,
    list_display=["name", "team", "membership", "athlete_id", "created_at", "expires_at"],
    list_filter=["created_at", "team"],
    search_fields=["name", "membership__user__email", "team__name"],
)
admin.site.register(
    Invitation,
    ComputedRowAdmin,
    list_display=["__str__", "team", "expires_at", "emailed_at"],
    list_filter=["role", "team"],
    search_fields=["email", "team__name"],
)
