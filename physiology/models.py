from collections.abc import Callable
from typing import Self

from django.db import models
from django.db.models import F, QuerySet
from django.utils import timezone

from athletes.models import AthleteRow, ModelledSport, Ride
from pulseline import files
from pulseline.jobs.running import Lease
from pulseline.teams.scoping import OwnedRow

TURN_RIDES = 300
VO2_BIN_ML_MIN = 25


class PersonalModel(AthleteRow):
    """One fit of one of an athlete's models. Errors are in bpm for heart rate, and in ml/min for gas."""

    class Kind(models.TextChoices):
        FORECAST = "forecast", "Heart-rate forecast"
        DRIFT = "drift", "Expected heart rate"
        GAS_EXCHANGE = "gas_exchange", "VO2"
        AO20 = "ao20", "AO20"

    kind = models.CharField(max_length=20, choices=Kind)
    sport = models.CharField(max_length=10, choices=ModelledSport, default=ModelledSport.CYCLING)
    trained_at = models.DateTimeField(default=timezone.now)
    data_digest = models.CharField(max_length=64, editable=False)
    weights = models.FileField(editable=False, blank=True)
    in_use = models.BooleanField()
    was_used = models.BooleanField(editable=False, help_text="Whether it was put to use while it was the newest")
    error = models.FloatField(null=True)
    population_error = models.FloatField(null=True)
    baseline_error = models.FloatField(null=True)
    baseline = models.CharField(max_length=100)
    scored_on = models.CharField(max_length=200)
    details = models.JSONField(default=dict)

    class Meta(AthleteRow.Meta):
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}, {self.sport}"

    @property
    def unit(self) -> str:
        return "bpm" if self.kind in (self.Kind.FORECAST, self.Kind.DRIFT) else "ml/min"


class SportDay(AthleteRow):
    sport = models.CharField(max_length=10, choices=ModelledSport)
    date = models.DateField()

    class Meta(AthleteRow.Meta):
        abstract = True
        constraints = [models.UniqueConstraint(fields=["athlete", "date", "sport"], name="one_%(class)s")]


class LearntDay(SportDay):
    """The model of heart rate after a riding day. Later days are measured against it."""

    sums_version = models.PositiveSmallIntegerField()
    learnt_s = models.PositiveIntegerField()
    # As `Personal.dump` gives it, and `Day.means` as little-endian floats
    model = models.BinaryField()
    means = models.BinaryField()

    class Meta(SportDay.Meta):
        ordering = ["date"]

    def __str__(self) -> str:
        return f"Model after {self.date}"


class DriftDay(SportDay):
    """A riding day's drift, and all that could be said about it on that day."""

    class Alert(models.TextChoices):
        HIGH = "high"
        LOW = "low"

    drift_bpm = models.FloatField(help_text="Measured minus expected heart rate")
    margin_bpm = models.FloatField(help_text="Half the width of its 80% interval")
    heat_bpm = models.FloatField(help_text="The part of it that the temperature explains")
    indoor_bpm = models.FloatField(help_text="The part that riding indoors, or out, explains")
    low_bpm = models.FloatField(help_text="Four in five normal days in these conditions lie between low and high")
    high_bpm = models.FloatField()
    recent_days_bpm = models.JSONField(default=list)
    recent_drift_bpm = models.FloatField(null=True, help_text="The mean of the last three riding days")
    recent_explained_bpm = models.FloatField(null=True)
    alert = models.CharField(max_length=4, choices=Alert, null=True)  # noqa: DJ001
    felt_hard = models.BooleanField(null=True, help_text="Whether those days' perceived effort was high for the power")
    is_too_variable = models.BooleanField(default=False, help_text="Only a very large change then raises an alert")
    meter_step_bpm = models.FloatField(null=True, help_text="A step in drift since a recent change of power meter")
    meter_changed_on = models.DateField(null=True)
    trend_bpm = models.FloatField(null=True, help_text="The change in heart rate for the same power, over months")
    trend_margin_bpm = models.FloatField(null=True)
    trend_since = models.DateField(null=True)
    is_trend_clear = models.BooleanField(default=False)
    earlier_trend_bpm = models.FloatField(null=True, help_text="A clear trend that there was before the alert began")

    class Meta(SportDay.Meta):
        ordering = ["-date", "sport"]

    def __str__(self) -> str:
        return f"Drift of {self.date}"

    @property
    def normal_bpm(self) -> float:
        return (self.high_bpm - self.low_bpm) / 2


class LiveRide(AthleteRow):
    """The ride in progress, as an app last sent it."""

    sport = models.CharField(max_length=10, choices=ModelledSport)
    indoor = models.BooleanField()
    received_at = models.DateTimeField()
    samples = models.BinaryField()

    class Meta(AthleteRow.Meta):
        constraints = [models.UniqueConstraint(fields=["athlete"], name="one_live_ride")]

    def __str__(self) -> str:
        return f"Live ride of athlete {self.athlete_id}"


class RideResult(OwnedRow):
    ride_id: int
    ride_revision = models.PositiveIntegerField(editable=False)

    class Meta(OwnedRow.Meta):
        abstract = True

    @classmethod
    def keep_only(cls, lease: Lease, rides: QuerySet[Ride]) -> None:
        """Drop the athlete's rows of other rides, and those from samples that have since changed."""
        rows = cls.objects.filter(ride__athlete_id=lease.job.athlete_id)
        if (stale := rows.exclude(ride__in=rides, ride_revision=F("ride__revision"))).exists():
            with lease.commit():
                stale.delete()

    @classmethod
    def compute_for(cls, lease: Lease, rides: QuerySet[Ride], compute: Callable[[Ride], Self]) -> None:
        """Replace the rows of as many rides as fit in one turn. A ride deleted meanwhile gets none."""
        rows = []
        for ride in lease.one_turn(list(rides[:TURN_RIDES])):
            rows.append(compute(ride))
            rows[-1].ride_revision = ride.revision
        if len(rows) == TURN_RIDES:
            lease.continue_later()
        if rows:
            with lease.commit():
                ride_ids = set(Ride.objects.filter(pk__in=[row.ride_id for row in rows]).values_list("pk", flat=True))
                cls.objects.filter(ride_id__in=ride_ids).delete()
                cls.objects.bulk_create(row for row in rows if row.ride_id in ride_ids)


class RideDrift(RideResult):
    ride = models.OneToOneField(Ride, models.CASCADE, related_name="drift")
    sums_version = models.PositiveSmallIntegerField()
    # As `RideSums.dump` gives them, and `published_sums` as little-endian doubles; empty if too little is scored
    sums = models.BinaryField()
    published_sums = models.BinaryField()
    temperature_c = models.FloatField(null=True)
    drift_bpm = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Drift of ride {self.ride_id}"


class RideOxygen(RideResult):
    ride = models.OneToOneField(Ride, models.CASCADE, related_name="oxygen")
    models_digest = models.CharField(max_length=64, editable=False)
    mean_vo2_ml_min = models.FloatField(null=True)
    peak_ao20_ml_min = models.FloatField(null=True)
    # As `hardest_stretch` gives them
    hardest_vo2_ml_min = models.FloatField(null=True)
    hardest_hr_bpm = models.FloatField(null=True)
    # As `dump_distribution` gives it, in steps of VO2_BIN_ML_MIN, so that a new VO2max or test needs no samples
    distribution = models.BinaryField()

    def __str__(self) -> str:
        return f"Oxygen uptake of ride {self.ride_id}"


files.delete_files_with_rows(PersonalModel)
