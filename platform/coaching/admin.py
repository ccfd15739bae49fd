from django.contrib import admin

from athletes.admin_base import AthleteDataAdmin, ResultAdmin, register
from coaching.models import Acknowledgement, CheckIn, Comment, Note, Notice, PlannedRide, Preferences, Race, Review
from pulseline.teams.admin import ComputedRowAdmin, TeamRowAdmin

BY_MEMBER = {"search_fields": ["membership__user__email", "team__name"], "list_select_related": ["membership__user"]}

register(CheckIn, AthleteDataAdmin, "date", "athlete", *CheckIn.VALUES, filters=["date", "ill", "injured"])
register(Race, AthleteDataAdmin, "date", "athlete", "name", "priority", filters=["date", "priority"], texts=("name",))
register(PlannedRide, AthleteDataAdmin, "date", "athlete", "plan_name", filters=["date"])
register(Comment, AthleteDataAdmin, "created_at", "athlete", "from_athlete", filters=["created_at", "from_athlete"])
register(Note, AthleteDataAdmin, "created_at", "athlete", "author", filters=["created_at"])
register(Review, ResultAdmin, "created_at", "athlete", filters=["created_at"])
register(Acknowledgement, ResultAdmin, "athlete", "until", "snoozed_until", filters=["until"])
admin.site.register(Preferences, TeamRowAdmin, list_display=["membership", *Preferences.DELIVERIES], **BY_MEMBER)
admin.site.register(
    Notice,
    ComputedRowAdmin,
    list_display=["created_at", "membership", "kind", "email_due_at"],
    list_filter=["kind", "created_at", "membership__team"],
    **BY_MEMBER,
)
