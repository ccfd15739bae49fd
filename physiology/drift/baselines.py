"""What had been learnt of an athlete's heart rate before a day."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from athletes.models import Athlete, ModelledSport, Ride
from athletes.recordings.samples import Floats
from athletes.trends import Period
from physiology.methods.drift import trend
from physiology.methods.drift.conditions import WARMTH_LASTS_S, warmth
from physiology.methods.drift.fits import Fit
from physiology.methods.drift.learning import MIN_LEARNT_S, Personal
from physiology.methods.drift.published import SUMS_SIZE, published_fit
from physiology.methods.drift.scoring import IMPOSSIBLE_BPM
from physiology.methods.drift.sums import SUMS_VERSION, WARM_UP_S
from physiology.methods.drift.terms import MODELS, OWN
from physiology.models import DriftDay, LearntDay, RideDrift


class Trend(NamedTuple):
    """Oldest day first."""

    power_w: float
    dates: list[date]
    heart_rate_bpm: Floats
    smoothed_bpm: Floats
    low_bpm: Floats
    high_bpm: Floats


@dataclass(frozen=True)
class Baseline:
    athlete: Athlete
    sport: str
    day: date
    needs_h: int
    # None while it needs more hours
    personal: Personal | None

    @classmethod
    def before(cls, athlete: Athlete, sport: str, day: date) -> "Baseline":
        learnt_s, model = _learnt_days(athlete, sport, day).values_list("learnt_s", "model").last() or (0, b"")
        needs_h = max(math.ceil((MIN_LEARNT_S - learnt_s) / 3600), 0)
        return cls(athlete, sport, day, needs_h, None if needs_h else Personal.load(bytes(model)))

    @classmethod
    def latest(cls, athlete: Athlete, sport: str) -> "Baseline":
        """With today's rides, and without any that a wrong clock has put in the future."""
        return cls.before(athlete, sport, athlete.local_date() + timedelta(days=1))

    @property
    def message(self) -> str:
        hours = f"{self.needs_h} more hour{'s' * (self.needs_h != 1)}"
        return f"Needs {hours} of {self.sport} with power and heart rate." if self.needs_h else ""

    @property
    def before_first_drift(self) -> str:
        return self.message or f"Enough has been learnt: the next day of {self.sport} gets a drift."

    def fit(self, model: str = OWN.name, warmth: float = 0.0) -> Fit | None:
        if self.personal is None:
            return None
        if model == OWN.name:
            return self.personal.fit(warmth)
        return published_fit(MODELS[model], earlier_published_sums(self.athlete, self.sport, self.day))

    def trend(self, power_w: float | None = None) -> Trend | None:
        rows = self.personal and _learnt_days(self.athlete, self.sport, self.day).values_list("date", "means")
        if not (self.personal and rows):
            return None
        dates, power_w = [day for day, _ in rows], power_w or self.personal.usual_power_w
        means = np.frombuffer(b"".join(means for _, means in rows), "<f4").reshape(len(dates), -1).astype(float)
        days_bpm = trend.reference_bpm(self.personal, means, power_w)
        smoothed_bpm, margin_bpm = trend.smoothed_bpm(np.array([day.toordinal() for day in dates]), days_bpm)
        days_bpm[np.abs(days_bpm - smoothed_bpm) > IMPOSSIBLE_BPM] = np.nan
        return Trend(power_w, dates, *np.round([days_bpm, *(smoothed_bpm + np.outer((0, -1, 1), margin_bpm))], 1))


def learnt_sports(athlete: Athlete) -> list[str]:
    """Cycling if there is none yet."""
    sports = LearntDay.objects.filter(athlete=athlete).order_by("sport").values_list("sport", flat=True).distinct()
    return list(sports) or [ModelledSport.CYCLING.value]


def drift_days(athlete: Athlete, *sports: str) -> QuerySet[DriftDay]:
    """Newest first, without any that a wrong clock has put in the future."""
    days = DriftDay.objects.filter(athlete=athlete, date__lte=athlete.local_date() + timedelta(days=1))
    return days.filter(sport__in=sports) if sports else days


def earlier_published_sums(athlete: Athlete, sport: str, day: date) -> Floats:
    rides = Period(until=day - timedelta(days=1)).rides(athlete).filter(sport=sport)
    rows = RideDrift.objects.filter(ride__in=rides, sums_version=SUMS_VERSION).order_by("ride__start_time")
    stored = b"".join(rows.values_list("published_sums", flat=True))
    return np.frombuffer(stored, "<f8").reshape(-1, SUMS_SIZE).sum(axis=0)


def exercise_spans_s(rides: QuerySet[Ride]) -> list[tuple[float, float]]:
    rows = rides.filter(sport__in=ModelledSport.values).values_list("start_time", "timer_s")
    return sorted((start.timestamp(), timer_s) for start, timer_s in rows)


def warmth_at(athlete: Athlete, start: datetime, *, is_live: bool) -> float:
    """A live ride's start is not known exactly, so a stored ride that overlaps it may be the same one."""
    rides = Ride.objects.filter(athlete=athlete, start_time__range=(start - timedelta(seconds=WARMTH_LASTS_S), start))
    spans_s = [
        span_s for span_s in exercise_spans_s(rides) if not is_live or sum(span_s) < start.timestamp() + WARM_UP_S
    ]
    return warmth(start.timestamp(), spans_s)


def _learnt_days(athlete: Athlete, sport: str, before: date) -> QuerySet[LearntDay]:
    return LearntDay.objects.filter(athlete=athlete, sport=sport, date__lt=before, sums_version=SUMS_VERSION)
