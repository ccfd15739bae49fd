"""Dated values: what the coach has given, and what the rides suggest."""

from django.core.exceptions import ValidationError
from django.db import models

from athletes.metrics.estimates import METHODS, PLAUSIBLE
from athletes.metrics.zones import HEART_RATE_SCHEMES, POWER_SCHEMES
from athletes.models.athlete import AthleteRow, ModelledSport
from athletes.models.rides import Ride
from athletes.models.validators import WEIGHT_LIMITS_KG, between, validate_bounds, validate_day


def threshold_field(name: str, label: str) -> "models.FloatField[float | None, float | None]":
    return models.FloatField(label, null=True, blank=True, validators=between(*PLAUSIBLE[name]))


class Weight(AthleteRow):
    date = models.DateField(validators=[validate_day])
    weight_kg = models.FloatField("weight (kg)", validators=between(*WEIGHT_LIMITS_KG))

    class Meta(AthleteRow.Meta):
        ordering = ["-date"]
        constraints = [models.UniqueConstraint(fields=["athlete", "date"], name="one_weight_a_day")]

    def __str__(self) -> str:
        return f"Weight of {self.date}"


class Threshold(AthleteRow):
    """Each value holds from its date until a later row gives another."""

    VALUES = tuple(PLAUSIBLE)

    date = models.DateField("from", validators=[validate_day])
    sport = models.CharField(max_length=10, choices=ModelledSport, default=ModelledSport.CYCLING)
    ftp_w = threshold_field("ftp_w", "threshold power (W)")
    threshold_hr_bpm = threshold_field("threshold_hr_bpm", "threshold HR (bpm)")
    resting_hr_bpm = threshold_field("resting_hr_bpm", "resting HR (bpm)")
    max_hr_bpm = threshold_field("max_hr_bpm", "maximum HR (bpm)")
    critical_power_w = threshold_field("critical_power_w", "critical power (W)")
    w_prime_j = threshold_field("w_prime_j", "W′ (J)")
    covers_earlier = models.BooleanField(
        "also for earlier rides",
        default=True,
        help_text="Where no earlier value is given. Otherwise they use estimates.",
    )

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
    """From its date on, a scheme that follows the thresholds, or fixed bounds of the coach's own."""

    VALUES = ("power_scheme", "power_zones_w", "hr_scheme", "hr_zones_bpm")

    date = models.DateField("from", validators=[validate_day])
    sport = models.CharField(max_length=10, choices=ModelledSport, default=ModelledSport.CYCLING)
    power_scheme = models.CharField(  # noqa: DJ001
        max_length=10, choices={name: name.title() for name in POWER_SCHEMES}, null=True, blank=True
    )
    hr_scheme = models.CharField(  # noqa: DJ001
        "heart-rate scheme",
        max_length=10,
        choices={name: name.title() for name in HEART_RATE_SCHEMES},
        null=True,
        blank=True,
    )
    power_zones_w = models.JSONField("power zones (W)", null=True, blank=True, validators=[validate_bounds])
    hr_zones_bpm = models.JSONField("heart-rate zones (bpm)", null=True, blank=True, validators=[validate_bounds])

    class Meta(AthleteRow.Meta):
        ordering = ["-date"]
        constraints = [models.UniqueConstraint(fields=["athlete", "sport", "date"], name="one_zone_set_a_day")]

    def __str__(self) -> str:
        return f"Zones of {self.date}"

    def clean(self) -> None:
        for name in self.VALUES:
            setattr(self, name, getattr(self, name) or None)
        if not any(getattr(self, name) for name in self.VALUES):
            raise ValidationError("Give a scheme or zones for power, heart rate or both.")
        if (self.power_scheme and self.power_zones_w) or (self.hr_scheme and self.hr_zones_bpm):
            raise ValidationError("For each sensor, give either a scheme or zones of your own.")


class Estimate(AthleteRow):
    """Thresholds as the rides show them, from `date` to the day before `until`. They stand in where none are given."""

    sport = models.CharField(max_length=10, choices=ModelledSport)
    date = models.DateField()
    until = models.DateField(null=True)
    values = models.JSONField()

    class Meta(AthleteRow.Meta):
        ordering = ["date"]

    def __str__(self) -> str:
        return f"Estimates of {self.date}"


class Suggestion(AthleteRow):
    """A ride shows a threshold to be higher than the one in force. Nothing changes unless it is accepted."""

    class Name(models.TextChoices):
        FTP = "ftp_w", "Threshold power"
        THRESHOLD_HR = "threshold_hr_bpm", "Threshold heart rate"
        MAX_HR = "max_hr_bpm", "Maximum heart rate"

    class Decision(models.TextChoices):
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    sport = models.CharField(max_length=10, choices=ModelledSport)
    name = models.CharField(max_length=20, choices=Name)
    value = models.FloatField(help_text="In the unit that ends the name")
    current_value = models.FloatField(null=True, help_text="Null if none has been given")
    date = models.DateField(help_text="From when it would hold")
    ride = models.ForeignKey(Ride, models.SET_NULL, null=True, related_name="+")
    decision = models.CharField(max_length=8, choices=Decision, null=True)  # noqa: DJ001
    settled_ride_id = models.BigIntegerField(null=True, help_text="The decision covers all rides up to this id")

    class Meta(AthleteRow.Meta):
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Suggested {self.get_name_display().lower()}"

    @property
    def unit(self) -> str:
        return "W" if self.name == self.Name.FTP else "bpm"

    @property
    def method(self) -> str:
        return METHODS[self.name]
