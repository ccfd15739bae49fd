from athletes.admin_base import AthleteDataAdmin, register
from forecasting.models import PacingPlan

register(
    PacingPlan, AthleteDataAdmin, "name", "athlete", "distance_m", "created_at", filters=["created_at"], texts=("name",)
)
