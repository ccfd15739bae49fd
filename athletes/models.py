import datetime
import math
from functools import cache
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models.signals import pre_delete
from django.utils import timezone

from athletes.recordings.columnar import load_samples
from athletes.recordings.samples import Samples
from pulseline import files
from pulseline.jobs.models import Job, Status
from pulseline.teams.models import Membership
from pulseline.teams.scoping import TeamModel

MAX_ZONE_BOUNDS = 9
time_zones = cache(available_timezones)
sport_name = RegexValidator(r"^[a-z][a-z0-9_]*\Z", "Name the sport in lower case, such as cycling or running.")


def between(lowest: float, highest: float) -> list[Any]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


def validate_time_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError("Name a time zone such as Europe/Paris.")


def validate_birth_year(year: int) -> None:
    if not 1900 <= year <= timezone.now().year:
        raise ValidationError("Give a four-digit year that is not in the future.")


def validate_start(start: datetime.datetime) -> None:
    if not 1970 <= start.year <= 2200:
        raise ValidationError("Give a time from 1970 on.")


def validate_day(day: datetime.date) -> None:
    if not 1970 <= day.year <= timezone.now().year + 1:
        raise ValidationError("Give a date from 1970 to next year.")


def validate_bounds(bounds: object) -> None:
    numbers = isinstance(bounds, list) and all(type(bound) in (int, float) for bound in bounds)
    if not (isinstance(bounds, list) and numbers and len(bounds) <= MAX_ZONE_BOUNDS):
        raise ValidationError(f"Give up to {MAX_ZONE_BOUNDS} numbers: where zone 2 begins, where zone 3 begins, …")
    if not all(lower < upper for lower, upper in pairwise([0, *bounds, math.inf])):
        raise ValidationError("Each zone must begin above the one before it, and above zero.")


class ModelledSport(models.TextChoices):
    CYCLING = "cycling"
    RUNNING = "running"


class Athlete(TeamModel):
    class Sex(models.TextChoices):
        FEMALE = "female"
        MALE = "male"

    name = models.CharField(max_length=100)
    sex = models.CharField(max_length=6, choices=Sex, null=True, blank=True)  # noqa: DJ001
    birth_year = models.PositiveSmallIntegerField(null=True, blank=True, validators=[validate_birth_year])
    time_zone = models.CharField(max_length=64, default="UTC", validators=[validate_time_zone])
    simulated = models.BooleanField(default=False, editable=False)

    class Meta(TeamModel.Meta):
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.sex = self.sex or None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def local_date(self, moment: datetime.datetime | None = None) -> datetime.date:
        return timezone.localdate(moment, self.zone)


class AthleteRow(TeamModel):
    athlete = models.ForeignKey(Athlete, models.CASCADE, related_name="+")

    class Meta(TeamModel.Meta):
        abstract = True


class Assignment(AthleteRow):
    """Gives a coach or an analyst access to an athlete, or says which athlete a member with that role is."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="assignments")

    class Meta(AthleteRow.Meta):
        constraints = [models.UniqueConstraint(fields=["membership", "athlete"], name="assigned_once")]

    def __str__(self) -> str:
        return f"{self.membership} with {self.athlete}"


class Weight(AthleteRow):
    date = models.DateField(validators=[validate_day])
    weight_kg = models.FloatField("weight (kg)", validators=between(20, 300))

    class Meta(AthleteRow.Meta):
        ordering = ["-date"]
        constraints = [models.UniqueConstraint(fields=["athlete", "date"], name="one_weight_a_day")]

    def __str__(self) -> str:
        return f"Weight of {self.date}"


class Threshold(AthleteRow):
    """Each value holds from its date until a later row gives another; the earliest also covers what came before."""

    VALUES = ("ftp_w", "threshold_hr_bpm", "resting_hr_bpm", "max_hr_bpm")

    date = models.DateField("from", validators=[validate_day])
    sport = models.CharField(max_length=10, choices=ModelledSport, default=ModelledSport.CYCLING)
    ftp_w = models.FloatField("threshold power (W)", null=True, blank=True, validators=between(30, 700))
    threshold_hr_bpm = models.FloatField("threshold HR (bpm)", null=True, blank=True, validators=between(80, 220))
    resting_hr_bpm = models.FloatField("resting HR (bpm)", null=True, blank=True, validators=between(25, 120))
    max_hr_bpm = models.FloatField("maximum HR (bpm)", null=True, blank=True, validators=between(100, 235))

    class Meta(AthleteRow.Meta):
        ordering = ["-date"]
        constraints = [models.UniqueConstraint(fields=["athlete", "sport", "date"], name="one_threshold_a_day")]

    def __str__(self) -> str:
        return f"Thresholds of {self.date}"

    def clean(self) -> None:
        if all(getattr(self, name) is None for name in self.VALUES):
            raise ValidationError("Give at least one threshold.")
        rates_bpm = [rate for rate in (self.resting_hr_bpm, self.threshold_hr_bpm, self.max_hr_bpm) if rate]
        if rates_bpm != sorted(set(rates_bpm)):
            raise ValidationError("Resting, threshold and maximum heart rate must rise in that order.")


class ZoneSet(AthleteRow):
    """Zones of the coach's own. From their date on they replace those that follow from the thresholds."""

    VALUES = ("power_zones_w", "hr_zones_bpm")

    date = models.DateField("from", validators=[validate_day])
    sport = models.CharField(max_length=10, choices=ModelledSport, default=ModelledSport.CYCLING)
    power_zones_w = models.JSONField("power zones (W)", null=True, blank=True, validators=[validate_bounds])
    hr_zones_bpm = models.JSONField("heart-rate zones (bpm)", null=True, blank=True, validators=[validate_bounds])

    class Meta(AthleteRow.Meta):
        ordering = ["-date"]
        constraints = [models.UniqueConstraint(fields=["athlete", "sport", "date"], name="one_zone_set_a_day")]

    def __str__(self) -> str:
        return f"Zones of {self.date}"

    def clean(self) -> None:
        if not (self.power_zones_w or self.hr_zones_bpm):
            raise ValidationError("Give zones for power, heart rate or both.")
        self.power_zones_w, self.hr_zones_bpm = self.power_zones_w or None, self.hr_zones_bpm or None


class Upload(AthleteRow):
    """A file on its way in. Each ride keeps its own original, so the file is dropped once the import is done."""

    rides: "models.Manager[Ride]"
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    name = models.CharField(max_length=255, editable=False)
    file = models.FileField(editable=False, blank=True)
    sport = models.CharField(max_length=40, default="cycling", validators=[sport_name])
    start_time = models.DateTimeField(null=True, blank=True, validators=[validate_start])
    files_total = models.PositiveIntegerField(null=True, editable=False)
    files_done = models.PositiveIntegerField(default=0, editable=False)
    remarks = models.JSONField(default=list, editable=False)
    remarks_total = models.PositiveIntegerField(default=0, editable=False)
    duplicates = models.PositiveIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta(AthleteRow.Meta):
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Upload {self.name}"

    @property
    def status(self) -> str:
        between_turns = self.job.status == Status.QUEUED and self.files_done > 0
        return Status.RUNNING if between_turns else self.job.status

    @property
    def message(self) -> str:
        unlisted = self.remarks_total - len(self.remarks)
        lines = [self.job.error, *self.remarks, f"… and {unlisted} more." if unlisted else ""]
        return "\n".join(filter(None, lines))


class Recorded(AthleteRow):
    original_name = models.CharField(max_length=255, editable=False)
    original = models.FileField(editable=False)
    samples_file = models.FileField(editable=False)
    fingerprint = models.CharField(max_length=64, editable=False)

    class Meta(AthleteRow.Meta):
        abstract = True

    def samples(self) -> Samples:
        return load_samples(files.read(self.samples_file.name))


class Ride(Recorded):
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, blank=True, related_name="rides")
    title = models.CharField(max_length=200, blank=True)
    sport = models.CharField(max_length=40, validators=[sport_name])
    start_time = models.DateTimeField(validators=[validate_start])
    perceived_effort = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=between(1, 10), help_text="From 1 (very easy) to 10 (all out)"
    )
    timer_s = models.PositiveIntegerField(editable=False)
    elapsed_s = models.BigIntegerField(editable=False)
    distance_m = models.FloatField(null=True, editable=False)
    mean_hr_bpm = models.FloatField(null=True, editable=False)
    max_hr_bpm = models.FloatField(null=True, editable=False)
    mean_power_w = models.FloatField(null=True, editable=False)
    weighted_power_w = models.FloatField(null=True, editable=False)
    warnings = models.JSONField(default=list, editable=False)

    class Meta(Recorded.Meta):
        ordering = ["-start_time"]
        indexes = [models.Index(fields=["athlete", "start_time"])]
        constraints = [models.UniqueConstraint(fields=["athlete", "fingerprint"], name="one_ride_per_file")]

    def __str__(self) -> str:
        return self.title or self.sport.replace("_", " ").capitalize()


class LabTest(Recorded):
    date = models.DateField(validators=[validate_day])
    protocol = models.CharField(max_length=200, blank=True, help_text="A description, such as: ramp, 25 W a minute")
    weight_kg = models.FloatField("weight on the day (kg)", null=True, blank=True, validators=between(20, 300))
    power_original = models.FileField(editable=False, blank=True)
    duration_s = models.BigIntegerField(editable=False)
    peak_vo2_ml_min = models.FloatField(null=True, editable=False)
    peak_power_w = models.FloatField(null=True, editable=False)
    peak_hr_bpm = models.FloatField(null=True, editable=False)

    class Meta(Recorded.Meta):
        ordering = ["-date", "-pk"]
        constraints = [models.UniqueConstraint(fields=["athlete", "fingerprint"], name="one_lab_test_per_file")]

    def __str__(self) -> str:
        return f"Lab test of {self.date}"


files.delete_files_with_rows(Upload, Ride, LabTest)
pre_delete.connect(files.discard_athlete_files, sender=Athlete)
