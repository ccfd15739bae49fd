from django.contrib import admin

from athletes.admin import AthleteDataAdmin
from coaching.models import Acknowledgement, CheckIn, Comment, Notice, PlannedRide, Preferences, Race, Review
from pulseline.teams.admin import ComputedRowAdmin, TeamRowAdmin

admin.site.register(CheckIn, AthleteDataAdmin, list_display=["date", "athlete", *CheckIn.VALUES])
admin.site.register(Race, AthleteDataAdmin, list_display=["date", "athlete", "name", "priority"])
admin.site.register(PlannedRide, AthleteDataAdmin, list_display=["date", "athlete", "plan_name"])
admin.site.register(Comment, AthleteDataAdmin, list_display=["created_at", "athlete", "from_athlete"])
admin.site.register(Review, ComputedRowAdmin, list_display=["created_at", "athlete"])
admin.site.register(Acknowledgement, ComputedRowAdmin, list_display=["athlete", "until", "snoozed_until"])
admin.site.register(Preferences, TeamRowAdmin, list_display=["membership", *Preferences.DELIVERIES])
admin.site.register(Notice, ComputedRowAdmin, list_display=["created_at", "membership", "kind", "email_due_at"])
