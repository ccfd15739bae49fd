from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from athletes.metrics import lactate
from athletes.metrics.lab import lab_summary
from athletes.models.athlete import AthleteRow, ModelledSport
from athletes.models.rides import Recorded
from athletes.models.validators import WEIGHT_LIMITS_KG, between, validate_day, validate_protocol, validate_steps
from athletes.recordings.columnar import load_samples
from athletes.recordings.lab.alignment import PowerSource, best_offset_s, with_power
from athletes.recordings.lab.protocols import MAX_CHARACTERS, parse_protocol
from athletes.recordings.lab.times import LONGEST_TEST_S
from athletes.recordings.samples import Samples
from pulseline import files

Point = dict[str, Any] | None


class Tested(AthleteRow):
    date = models.DateField(validators=[validate_day])
    title = models.CharField(max_length=200, blank=True)
    sport = models.CharField(max_length=10, choices=ModelledSport, default=ModelledSport.CYCLING)

    class Meta(AthleteRow.Meta):
        abstract = True
        ordering = ["-date", "-pk"]

    @property
    def thresholds(self) -> tuple[Point, Point]:
        """The first and the second, each with `power_w` and `heart_rate_bpm`."""
        raise NotImplementedError

    @property
    def zone_bounds(self) -> dict[str, list[float]]:
        """For each sensor that rose from one threshold to the other."""
        first, second = (point or {} for point in self.thresholds)
        pairs = {"power_zones_w": "power_w", "hr_zones_bpm": "heart_rate_bpm"}
        bounds = {field: [first.get(name) or 0, second.get(name) or 0] for field, name in pairs.items()}
        return {field: pair for field, pair in bounds.items() if 0 < pair[0] < pair[1]}


class LabTest(Tested, Recorded):
    """A gas test. Its samples file holds the cart's own, which take their power from elsewhere as they are read."""

    weight_kg = models.FloatField(
        "weight on the day (kg)", null=True, blank=True, validators=between(*WEIGHT_LIMITS_KG)
    )
    excluded = models.BooleanField(
        "leave out of the models", default=False, help_text="For a leaking mask or another fault"
    )
    protocol = models.CharField(
        max_length=MAX_CHARACTERS,
        blank=True,
        validators=[validate_protocol],
        help_text="If the cart has no power. Such as: 3 min rest, 5 min at 100 W, ramp 25 W/min. "
        "Or: 100 W + 30 W every 3 min",
    )
    power_original = models.FileField(editable=False, blank=True)
    power_samples_file = models.FileField(editable=False, blank=True)
    offset_s = models.IntegerField(
        "offset (s)",
        null=True,
        blank=True,
        validators=between(-LONGEST_TEST_S, LONGEST_TEST_S),
        help_text="How long after the cart the protocol or the ride began; negative if before. If empty, it is found.",
    )
    vt1_s = models.PositiveIntegerField(null=True, blank=True, help_text="Places the first threshold; null detects it")
    vt2_s = models.PositiveIntegerField(null=True, blank=True, help_text="Places the second threshold; null detects it")

    # As they were given with the file, so that it can be read again
    columns = models.JSONField(default=dict, editable=False)
    time_unit = models.CharField(max_length=3, editable=False)
    notes = models.JSONField(default=list, editable=False)
    # As `CartFile` has it. VO2 then follows a corrected weight.
    assumed_kg = models.FloatField(null=True, editable=False)
    found_offset_s = models.IntegerField(null=True, editable=False, help_text="Null if VO2 follows the power nowhere")
    duration_s = models.PositiveIntegerField(editable=False)
    peak_vo2_ml_min = models.FloatField(null=True, editable=False)
    peak_power_w = models.FloatField(null=True, editable=False)
    best_minute_w = models.FloatField(null=True, editable=False)
    peak_hr_bpm = models.FloatField(null=True, editable=False)
    peak_exchange_ratio = models.FloatField(null=True, editable=False)
    has_plateau = models.BooleanField(null=True, editable=False)
    vt1 = models.JSONField(null=True, editable=False)
    vt2 = models.JSONField(null=True, editable=False)
    efficiency_pct = models.FloatField(null=True, editable=False, help_text="Gross, in the hardest aerobic stage")
    efficiency_at_w = models.FloatField(null=True, editable=False)
    # Pairs of VO2 and the exchange ratio there
    exchange_ratios = models.JSONField(default=list, editable=False)

    class Meta(Tested.Meta):
        constraints = [models.UniqueConstraint(fields=["athlete", "fingerprint"], name="one_lab_test_per_file")]

    def __str__(self) -> str:
        return f"Lab test of {self.date}"

    @property
    def thresholds(self) -> tuple[Point, Point]:
        return self.vt1, self.vt2

    @property
    def peak_vo2_ml_min_kg(self) -> float | None:
        return self.peak_vo2_ml_min and self.weight_kg and round(self.peak_vo2_ml_min / self.weight_kg, 1)

    @property
    def has_added_power(self) -> bool:
        return bool(self.protocol or self.power_samples_file)

    @property
    def used_offset_s(self) -> int:
        return (self.found_offset_s or 0) if self.offset_s is None else self.offset_s

    @property
    def is_misaligned(self) -> bool:
        """Such power is shown, to be checked, but makes no zones and teaches no model."""
        return self.has_added_power and self.offset_s is None and self.found_offset_s is None

    @property
    def zone_bounds(self) -> dict[str, list[float]]:
        return {} if self.is_misaligned else super().zone_bounds

    def samples(self) -> Samples:
        return self._joined(self._cart(), self._power_source())

    def summarise(self) -> None:
        cart, source = self._cart(), self._power_source()
        self.found_offset_s = None if source is None else best_offset_s(cart, source)
        for name, value in lab_summary(self._joined(cart, source), (self.vt1_s, self.vt2_s)).items():
            setattr(self, name, value)
        if source is not None and self.peak_power_w is None:
            raise ValidationError({"offset_s": "With this offset, none of the power falls within the test."})
        if max(self.vt1_s or 0, self.vt2_s or 0) > self.duration_s:
            raise ValidationError("A threshold must lie within the test.")
        if self.vt1 and self.vt2 and self.vt1["time_s"] >= self.vt2["time_s"]:
            raise ValidationError("The first threshold must come before the second.")

    def _cart(self) -> Samples:
        cart, scale = super().samples(), self.weight_kg / self.assumed_kg if self.weight_kg and self.assumed_kg else 1
        return Samples(cart.time_s, {**cart.channels, "vo2_ml_min": scale * cart["vo2_ml_min"]})

    def _power_source(self) -> PowerSource | None:
        if self.protocol:
            return parse_protocol(self.protocol)
        return load_samples(files.read(self.power_samples_file.name)) if self.power_samples_file else None

    def _joined(self, cart: Samples, source: PowerSource | None) -> Samples:
        if source is not None:
            return with_power(cart, source, self.used_offset_s)
        # The watts of a treadmill are a guess from its speed and slope.
        return cart.without("power_w") if self.sport == ModelledSport.RUNNING else cart


class LactateTest(Tested):
    steps = models.JSONField(validators=[validate_steps])
    first_method = models.CharField(
        "first threshold by",
        max_length=20,
        choices={name: method.label for name, method in lactate.FIRST_METHODS.items()},
        default="baseline",
    )
    second_method = models.CharField(
        "second threshold by",
        max_length=20,
        choices={name: method.label for name, method in lactate.SECOND_METHODS.items()},
        default="modified-dmax",
    )

    def __str__(self) -> str:
        return f"Lactate test of {self.date}"

    @property
    def curve(self) -> lactate.Curve:
        return lactate.Curve(self.steps)

    @property
    def thresholds(self) -> tuple[Point, Point]:
        curve = self.curve
        return curve.threshold(self.first_method), curve.threshold(self.second_method)


files.delete_files_with_rows(LabTest)
