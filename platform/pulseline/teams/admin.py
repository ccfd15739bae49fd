from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db.models import FileField, Model
from django.http import HttpRequest

from pulseline.teams.models import Invitation, Membership, Team, Token, User

admin.site.unregister(Group)


class TeamRowAdmin(admin.ModelAdmin):
    """Rows can be edited here, but not moved to another owner. They are added through the pages and the API."""

    list_filter = ["team"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> list[str]:
        return [
            field.name
            for field in self.opts.fields
            if (field.is_relation or not field.editable) and field.name != "digest" and not isinstance(field, FileField)
        ]


class ComputedRowAdmin(TeamRowAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


@admin.register(User)
class EmailUserAdmin(UserAdmin):
    list_display = ["email", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active", "is_superuser"]
    search_fields = ["email"]
    ordering = ["email"]
    fieldsets = [(None, {"fields": ["email", "password", "is_active", "is_superuser"]})]
    add_fieldsets = ((None, {"fields": ["email", "usable_password", "password1", "password2"]}),)


@admin.register(Team)
class TeamAdmin(admin.ModelAdmin):
    list_display = ["name", "is_demo", "created_at"]
    search_fields = ["name"]


@admin.register(Membership)
class MembershipAdmin(admin.ModelAdmin):
    list_display = ["user", "team", "role"]
    list_filter = ["role", "team"]
    search_fields = ["user__email"]
    autocomplete_fields = ["user", "team"]

    def get_readonly_fields(self, request: HttpRequest, obj: Membership | None = None) -> list[str]:
        return ["user", "team"] if obj else []


admin.site.register(Token, ComputedRowAdmin, list_display=["name", "team", "membership", "athlete_id", "created_at"])
admin.site.register(Invitation, ComputedRowAdmin, list_display=["email", "team", "role", "expires_at"])
