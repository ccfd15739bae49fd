from django.contrib import admin

from athletes.admin import AthleteDataAdmin
from forecasting.models import PacingPlan

admin.site.register(PacingPlan, AthleteDataAdmin, list_display=["name", "athlete", "distance_m", "created_at"])
