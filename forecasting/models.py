from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from athletes.models import AthleteRow
from athletes.models.validators import MAX_ZONE_BOUNDS, WEIGHT_LIMITS_KG, between
from forecasting.methods import pacing
from forecasting.methods.courses import LONGEST_M, Course
from physiology.drift.efforts import LIMITS
from physiology.methods import motion

COURSE_VERSION = 1
HIGHEST_W, MAX_ROWS, MAX_SPLITS = 2000, 100, 500
TEMPERATURE_LIMITS_C, BIKE_LIMITS_KG = (-30, 50), (3, 100)
SECTION_LIMITS = {"start_m": (0, LONGEST_M), "power_w": (0, HIGHEST_W)}
INTERVAL_LIMITS = {
    "repeats": (1, 100),
    "duration_s": (1, pacing.LONGEST_S),
    "power_w": (0, HIGHEST_W),
    "rest_s": (0, pacing.LONGEST_S),
    "rest_w": (0, HIGHEST_W),
}
WHOLE_NUMBERS = ("start_m", "repeats", "duration_s", "rest_s")


class PacingPlan(AthleteRow):
    """Watts for each section of a course, or a workout of intervals. All that follows from them is worked out anew."""

    SETTINGS = ("name", "temperature_c")
    COURSE_SETTINGS = ("weight_kg", "bike_kg", "drag_area_m2", "rolling_resistance")

    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    hr_zone = models.PositiveSmallIntegerField(
        "heart-rate zone", null=True, blank=True, validators=between(1, MAX_ZONE_BOUNDS + 1), help_text="The target"
    )
    temperature_c = models.FloatField(
        "temperature (°C)",
        null=True,
        blank=True,
        validators=between(*TEMPERATURE_LIMITS_C),
        help_text="If empty, the athlete’s usual",
    )
    weight_kg = models.FloatField("rider (kg)", null=True, blank=True, validators=between(*WEIGHT_LIMITS_KG))
    bike_kg = models.FloatField("bike and kit (kg)", default=motion.BIKE_KG, validators=between(*BIKE_LIMITS_KG))
    drag_area_m2 = models.FloatField(
        "drag area (m²)",
        default=motion.DRAG_AREA_M2,
        validators=between(*LIMITS["drag_area_m2"]),
        help_text="About 0.23 on a time-trial bike, 0.32 on a road bike, 0.45 upright",
    )
    rolling_resistance = models.FloatField(
        default=motion.ROLLING_RESISTANCE,
        validators=between(0.001, 0.05),
        help_text="About 0.005 on asphalt, 0.012 on gravel",
    )
    sections = models.JSONField(default=list, blank=True)
    intervals = models.JSONField(default=list, blank=True)
    distance_m = models.FloatField(null=True, editable=False)
    # `Course.altitude_m` as little-endian floats. Positions are not kept.
    altitudes = models.BinaryField(default=b"")
    course_version = models.PositiveSmallIntegerField(default=COURSE_VERSION, editable=False)

    class Meta(AthleteRow.Meta):
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Plan “{self.name}”"

    @property
    def course(self) -> Course | None:
        if self.distance_m is None:
            return None
        return Course(self.distance_m, np.frombuffer(self.altitudes, "<f4").astype(float))

    @property
    def cycling(self) -> motion.Cycling:
        if self.weight_kg is None:
            raise ValidationError({"weight_kg": "Speed on a course needs the rider’s weight."})
        return motion.Cycling(**{name: getattr(self, name) for name in self.COURSE_SETTINGS})

    def set_course(self, course: Course) -> None:
        self.distance_m, self.altitudes = course.length_m, course.altitude_m.astype("<f4").tobytes()

    def schedule(self) -> pacing.Schedule:
        if course := self.course:
            return pacing.course_schedule(course, self.cycling, self.sections)
        return pacing.workout_schedule(self.intervals)

    def as_workout(self) -> tuple[list[pacing.Interval], list[float]]:
        """A course's sections last as long as on the road, at the power left after coasting; also where each ends."""
        if self.distance_m is None:
            return self.intervals, []
        schedule, ends_m = self.schedule(), [*(one["start_m"] for one in self.sections[1:]), self.distance_m]
        means_w, lengths_s = schedule.split_means_w, schedule.split_lengths_s
        kept = lengths_s > 0
        steps = map(pacing.steady_interval, lengths_s[kept].tolist(), means_w[kept].round(2).tolist())
        return list(steps), np.array(ends_m)[kept].tolist()

    def clean(self) -> None:
        used, unused = ("sections", "intervals") if self.distance_m else ("intervals", "sections")
        if getattr(self, unused):
            raise ValidationError({unused: "A plan with a course has sections, and one without has intervals."})
        setattr(self, unused, [])
        if problem := self._section_problem() if self.distance_m else interval_problem(self.intervals):
            raise ValidationError({used: problem})
        try:
            self.clean_fields(exclude=[f.name for f in self._meta.fields if f.name not in self.COURSE_SETTINGS])
        except ValidationError:
            return
        if self.schedule().duration_s > pacing.LONGEST_S:
            raise ValidationError(f"That takes longer than the limit of {pacing.LONGEST_S // 3600} hours.")

    def _section_problem(self) -> str | None:
        if problem := _row_problem(self.sections, SECTION_LIMITS):
            return problem
        starts_m = [section["start_m"] for section in self.sections]
        if starts_m[0] != 0:
            return "The first section must start at 0."
        if not all(first < second for first, second in pairwise([*starts_m, self.distance_m or 0])):
            return "Each section must start after the one before it, and before the finish."
        return None


def interval_problem(intervals: Any) -> str | None:
    if problem := _row_problem(intervals, INTERVAL_LIMITS):
        return problem
    if sum(one["repeats"] * (1 + bool(one["rest_s"])) for one in intervals) > MAX_SPLITS:
        return f"There are more efforts and rests than the limit of {MAX_SPLITS}."
    return None


def _row_problem(rows: Any, limits: Mapping[str, tuple[float, float]]) -> str | None:
    if not isinstance(rows, list) or not 1 <= len(rows) <= MAX_ROWS:
        return f"Give 1 to {MAX_ROWS} rows."
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict) or row.keys() != limits.keys():
            return f"Row {number} needs exactly {', '.join(limits)}."
        for name, (lowest, highest) in limits.items():
            kinds, noun = ((int,), "whole number") if name in WHOLE_NUMBERS else ((int, float), "number")
            if type(row[name]) not in kinds or not lowest <= row[name] <= highest:
                return f"In row {number}, {name} must be a {noun} from {lowest} to {highest:,}."
    return None
