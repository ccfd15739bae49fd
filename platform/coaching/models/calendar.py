"""What an athlete's days hold besides rides."""

from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from athletes.metrics.load import power_load
from athletes.metrics.summary import weighted_power_w
from athletes.models import AthleteRow
from athletes.models.validators import between, validate_day
from athletes.profiles import profile_on
from forecasting.methods.pacing import workout_schedule
from forecasting.models import PacingPlan


class CheckIn(AthleteRow):
    VALUES = ("sleep_h", "resting_hr_bpm", "hrv_ms", "ill", "injured", "resting")

    date = models.DateField(validators=[validate_day])
    sleep_h = models.FloatField("sleep (hours)", null=True, blank=True, validators=between(0, 24))
    resting_hr_bpm = models.FloatField("resting HR (bpm)", null=True, blank=True, validators=between(25, 130))
    hrv_ms = models.FloatField("HRV (ms)", null=True, blank=True, validators=between(3, 400))
    ill = models.BooleanField(default=False)
    injured = models.BooleanField(default=False)
    resting = models.BooleanField("rest day", default=False)

    class Meta(AthleteRow.Meta):
        verbose_name = "check-in"
        ordering = ["-date"]
        constraints = [models.UniqueConstraint(fields=["athlete", "date"], name="one_check_in_a_day")]

    def __str__(self) -> str:
        return f"Check-in of {self.date}"

    def clean(self) -> None:
        # A day's grace, for an athlete who has travelled east
        if self.date and self.date > self.athlete.local_date() + timedelta(days=1):
            raise ValidationError("A check-in cannot be for a day to come.")


class Race(AthleteRow):
    class Priority(models.TextChoices):
        A = "A", "A: a goal of the season"
        B = "B", "B: important"
        C = "C", "C: for training"

    date = models.DateField(validators=[validate_day])
    name = models.CharField(max_length=100)
    priority = models.CharField(max_length=1, choices=Priority, default=Priority.B)

    class Meta(AthleteRow.Meta):
        ordering = ["date", "pk"]
        indexes = [models.Index(fields=["athlete", "date"])]

    def __str__(self) -> str:
        return f"Race “{self.name}”"


class PlannedRide(AthleteRow):
    """A plan on a day, or only a load. It has its own copy of the plan, so that reusing a plan rewrites no history."""

    NO_PLAN: dict[str, Any] = {
        **{"plan_name": "", "intervals": [], "section_ends_m": []},
        **dict.fromkeys(("duration_s", "weighted_power_w", "plan_load")),
    }

    date = models.DateField(validators=[validate_day])
    plan = models.ForeignKey(PacingPlan, models.SET_NULL, null=True, blank=True, related_name="+")
    manual_load = models.FloatField(
        "load",
        null=True,
        blank=True,
        validators=between(0, 5000),
        help_text="100 is an hour at threshold, and 0 a rest day. If empty, the plan gives it.",
    )
    note = models.CharField(max_length=500, blank=True, help_text="The athlete sees it on the day.")

    plan_name = models.CharField(max_length=100, editable=False)
    # As `PacingPlan.as_workout` gives them
    intervals = models.JSONField(default=list, editable=False)
    section_ends_m = models.JSONField(default=list, editable=False)
    duration_s = models.PositiveIntegerField(null=True, editable=False)
    weighted_power_w = models.FloatField(null=True, editable=False)
    plan_load = models.FloatField(null=True, editable=False)

    class Meta(AthleteRow.Meta):
        ordering = ["date", "pk"]
        indexes = [models.Index(fields=["athlete", "date"])]

    def __str__(self) -> str:
        return f"Planned ride of {self.date}"

    @property
    def load(self) -> float | None:
        return self.plan_load if self.manual_load is None else self.manual_load

    @property
    def is_rest(self) -> bool:
        return not self.duration_s and self.manual_load == 0

    @property
    def title(self) -> str:
        return self.plan_name or ("Rest" if self.is_rest else "Ride")

    def clean(self) -> None:
        if self.plan and self.plan.athlete_id != self.athlete_id:
            raise ValidationError("That plan is another athlete’s.")
        stored_plan_id = PlannedRide.objects.filter(pk=self.pk).values_list("plan_id", flat=True).first()
        is_rest = self.plan is None and self.manual_load == 0
        if (self.plan_id != stored_plan_id or is_rest) and self.date:
            vars(self).update(self.copy_of_plan())
        if not self.plan and not self.duration_s and self.manual_load is None:
            raise ValidationError("Choose a plan, or give a load: 0 is a rest day.")

    def copy_of_plan(self) -> dict[str, Any]:
        if self.plan is None:
            return self.NO_PLAN
        intervals, ends_m = self.plan.as_workout()
        schedule, ftp_w = workout_schedule(intervals), profile_on(self.athlete, self.date).ftp_w
        weighted_w = weighted_power_w(schedule.samples["power_w"])
        return {
            "plan_name": self.plan.name,
            "intervals": intervals,
            "section_ends_m": ends_m,
            "duration_s": schedule.duration_s,
            "weighted_power_w": weighted_w,
            "plan_load": load_at(ftp_w, schedule.duration_s, weighted_w),
        }


def load_at(ftp_w: float | None, duration_s: int | None, weighted_w: float | None) -> float | None:
    return round(power_load(duration_s, weighted_w / ftp_w), 1) if ftp_w and duration_s and weighted_w else None
