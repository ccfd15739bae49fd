import datetime
import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.utils import timezone

from athletes.metrics.lactate import MIN_STEPS
from athletes.recordings.lab.lactate_table import STEP_RANGES
from athletes.recordings.lab.protocols import parse_protocol
from athletes.recordings.samples import UnreadableError

MAX_ZONE_BOUNDS, MAX_STEPS = 9, 40
WEIGHT_LIMITS_KG = (20, 300)
sport_name = RegexValidator(r"^[a-z][a-z0-9_]*\Z", "Name the sport in lower case, such as cycling or running.")


def between(lowest: float, highest: float) -> list[Any]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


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


@contextmanager
def reading(field: str = "") -> Iterator[None]:
    """Turns a reader's refusal into a validation error, of this field if one is named."""
    try:
        yield
    except UnreadableError as error:
        raise ValidationError({field: str(error)} if field else str(error)) from error


def validate_protocol(text: str) -> None:
    with reading():
        parse_protocol(text)


def validate_steps(steps: object) -> None:
    if not isinstance(steps, list) or not all(
        isinstance(step, dict) and step.keys() == STEP_RANGES.keys() for step in steps
    ):
        raise ValidationError(f"Each step has {', '.join(STEP_RANGES)}.")
    for number, step in enumerate(steps, 1):
        for name, (lowest, highest) in STEP_RANGES.items():
            is_number = type(step[name]) in (int, float) and lowest <= step[name] <= highest
            if not is_number and (step[name] is not None or name == "power_w"):
                raise ValidationError(f"Step {number}: {name} must be from {lowest} to {highest}.")
    for number, (before, step) in enumerate(pairwise(steps), 2):
        if step["power_w"] <= before["power_w"]:
            raise ValidationError(
                f"Step {number}: the power must be above that of the step before. Leave out recovery."
            )
    if (
        not MIN_STEPS
        <= sum(bool(step["power_w"] and step["lactate_mmol_l"]) for step in steps)
        <= len(steps)
        <= MAX_STEPS
    ):
        raise ValidationError(f"Give {MIN_STEPS} to {MAX_STEPS} steps with power and lactate.")
