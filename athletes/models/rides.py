from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from athletes.metrics.estimates import PLAUSIBLE
from athletes.models.athlete import AthleteRow
from athletes.models.uploads import Upload
from athletes.models.validators import between, sport_name, validate_start
from athletes.recordings.cleaning import MAX_RECORDED_S
from athletes.recordings.columnar import StoredSamples, load_samples
from athletes.recordings.samples import RIDE_CHANNELS, Samples
from pulseline import files
from pulseline.teams.scoping import OwnedRow

# Of the bytes in `RideCurves`
CURVES_VERSION = 1
FUTURE_WARNING = "The ride is dated in the future. Edit its start time."


class Recorded(AthleteRow):
    original_name = models.CharField(max_length=255, editable=False)
    original = models.FileField(editable=False)
    samples_file = models.FileField(editable=False)
    fingerprint = models.CharField(max_length=64, editable=False)

    class Meta(AthleteRow.Meta):
        abstract = True

    def samples(self) -> Samples:
        return load_samples(files.read(self.samples_file.name))


class Ride(AthleteRow):
    """Its figures are those of the source in use, less any sensor that is switched off. A manual ride has no source."""

    class Feel(models.IntegerChoices):
        AWFUL = 1
        POOR = 2
        NORMAL = 3
        GOOD = 4
        GREAT = 5

    EDITABLE = (
        *("title", "sport", "start_time", "indoor", "perceived_effort", "feel", "manual_load", "manual_ftp_w"),
        *("power_meter", "use_heart_rate", "use_power", "counts_for_bests"),
    )

    sources: "models.Manager[Source]"
    curves: "RideCurves"
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, blank=True, related_name="rides")
    title = models.CharField(max_length=200, blank=True)
    sport = models.CharField(max_length=40, default="cycling", validators=[sport_name])
    start_time = models.DateTimeField(validators=[validate_start])
    indoor = models.BooleanField(default=False)
    perceived_effort = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=between(1, 10), help_text="From 1 (very easy) to 10 (all out)"
    )
    feel = models.PositiveSmallIntegerField(null=True, blank=True, choices=Feel)
    manual_load = models.FloatField(
        null=True, blank=True, validators=between(0, 5000), help_text="Replaces the computed load"
    )
    manual_ftp_w = models.FloatField(
        "threshold power (W)",
        null=True,
        blank=True,
        validators=between(*PLAUSIBLE["ftp_w"]),
        help_text="For this ride only, as at altitude or on another bike",
    )
    power_meter = models.CharField(
        max_length=60, blank=True, help_text="From a FIT file, or any name: a new one is compared with the rides before"
    )
    use_heart_rate = models.BooleanField(default=True)
    use_power = models.BooleanField(default=True)
    counts_for_bests = models.BooleanField("counts for best efforts and estimates", default=True)

    samples_name = models.CharField(max_length=100, editable=False, blank=True)
    # Rises whenever `samples()` changes, so that stored results can tell that they are stale
    revision = models.PositiveIntegerField(default=0, editable=False)
    timer_s = models.PositiveIntegerField(editable=False)
    elapsed_s = models.BigIntegerField(editable=False)
    moving_s = models.PositiveIntegerField(null=True, editable=False)
    distance_m = models.FloatField(null=True, editable=False)
    heart_rate_s = models.PositiveIntegerField(default=0, editable=False, help_text="Seconds with a reading")
    mean_hr_bpm = models.FloatField(null=True, editable=False)
    max_hr_bpm = models.FloatField(null=True, editable=False)
    power_s = models.PositiveIntegerField(default=0, editable=False, help_text="Seconds with a reading")
    mean_power_w = models.FloatField(null=True, editable=False)
    max_power_w = models.FloatField(null=True, editable=False)
    weighted_power_w = models.FloatField(null=True, editable=False)
    work_kj = models.FloatField(null=True, editable=False)
    halves_decoupling_pct = models.FloatField(null=True, editable=False)
    lap_starts_s = models.JSONField(default=list, editable=False)
    notes = models.JSONField(default=list, editable=False)

    class Meta(AthleteRow.Meta):
        ordering = ["-start_time"]
        indexes = [models.Index(fields=["athlete", "start_time", "sport"])]

    def __str__(self) -> str:
        return self.title or self.sport.replace("_", " ").capitalize()

    def clean(self) -> None:
        if not self.is_manual:
            return
        if not 0 < (self.timer_s or 0) <= MAX_RECORDED_S:
            raise ValidationError({"timer_s": f"Give a duration of up to {MAX_RECORDED_S // 3600} hours."})
        if not 0 <= (self.distance_m or 0) <= (longest_m := RIDE_CHANNELS["distance_m"][1]):
            raise ValidationError({"distance_m": f"Give a distance of up to {longest_m / 1000:,.0f} km."})
        self.elapsed_s = self.timer_s

    @property
    def is_manual(self) -> bool:
        return not self.samples_name

    @property
    def warnings(self) -> list[str]:
        return self.notes + [FUTURE_WARNING] * (self.start_time > timezone.now() + timedelta(days=1))

    def stored_samples(self) -> StoredSamples:
        off = {"heart_rate_bpm": not self.use_heart_rate, "power_w": not self.use_power}
        return StoredSamples(files.read(self.samples_name), list(filter(off.get, off)))

    def samples(self) -> Samples:
        return self.stored_samples().load()


class Source(Recorded):
    """One recording of a ride, with the file that it came in. The legs of one file share its original."""

    ride = models.ForeignKey(Ride, models.CASCADE, related_name="sources")
    shares_original = models.BooleanField(editable=False)
    # Which of the original's activities it is, from 0
    leg = models.PositiveSmallIntegerField(editable=False)
    size_bytes = models.PositiveIntegerField(editable=False)
    start_time = models.DateTimeField(editable=False)
    end_time = models.DateTimeField(editable=False)
    # Whether it may be matched by time: a start typed for a whole upload says nothing about two of its files
    is_matched = models.BooleanField(editable=False)
    # Pairs of seconds from the start, between which it recorded
    spans_s = models.JSONField(editable=False)
    richness = models.FloatField(editable=False)
    preferred = models.BooleanField(default=False, editable=False)
    title = models.CharField(max_length=200, editable=False)
    sport = models.CharField(max_length=40, editable=False)
    names_sport = models.BooleanField(editable=False)
    indoor = models.BooleanField(editable=False)
    power_meter = models.CharField(max_length=60, editable=False)
    stated_distance_m = models.FloatField(null=True, editable=False)
    lap_starts_s = models.JSONField(editable=False)
    notes = models.JSONField(editable=False)

    class Meta(Recorded.Meta):
        ordering = ["-preferred", "-richness", "-fingerprint"]
        indexes = [models.Index(fields=["athlete", "start_time"])]
        constraints = [models.UniqueConstraint(fields=["athlete", "fingerprint"], name="one_source_per_file")]

    def __str__(self) -> str:
        return self.original_name

    @property
    def in_use(self) -> bool:
        return self.samples_file.name == self.ride.samples_name


class RideCurves(OwnedRow):
    """What the figures across rides need of one ride, whatever the thresholds."""

    ride = models.OneToOneField(Ride, models.CASCADE, primary_key=True, related_name="curves")
    version = models.PositiveSmallIntegerField(default=CURVES_VERSION)
    best_20_min_bpm = models.FloatField(null=True)
    best_30_s_bpm = models.FloatField(null=True)
    # As `bests.dump_curves` and `zones.dump_distribution` give them; empty without the sensor
    power_curves = models.BinaryField()
    hr_distribution = models.BinaryField()
    power_distribution = models.BinaryField()

    class Meta(OwnedRow.Meta):
        verbose_name_plural = "ride curves"

    def __str__(self) -> str:
        return f"Curves of ride {self.pk}"


@receiver(post_delete, sender=Source)
def discard_source_files(instance: Source, **_: Any) -> None:
    files.discard_on_commit(instance.samples_file.name)
    sharers = Source.objects.filter(athlete_id=instance.athlete_id, original=instance.original.name)
    if not (instance.shares_original and sharers.exists()):
        files.discard_on_commit(instance.original.name)
