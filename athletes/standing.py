"""Working out an athlete's `Standing`."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

import numpy as np

from athletes.metrics.bests import DURATIONS_S
from athletes.metrics.load import SETTLED_AFTER_DAYS
from athletes.models import Athlete
from athletes.suggestions import Efforts
from athletes.trends import Period, fitness_days

KEPT_DAYS = 42
HEADLINE_DURATIONS_S = (5, 60, 300, 1200, 3600)
# A best is one of the past year, and means little among the first rides.
BESTS_OF, MIN_EARLIER_RIDES = timedelta(days=365), 20
# Less than this is within a power meter's error.
MARGIN = 1.01


def standing_values(athlete: Athlete, cycling: Efforts | None) -> dict[str, Any] | None:
    days = fitness_days(athlete, Period(until=athlete.local_date() + timedelta(days=1)))
    if not days["date"]:
        return None
    first = max(len(days["date"]) - KEPT_DAYS, 0)
    fitness, fatigue = (days["fitness"][first - 1], days["fatigue"][first - 1]) if first else athlete.starting_loads
    return {
        "since": days["date"][first],
        "fitness": fitness,
        "fatigue": fatigue,
        "loads": days["load"][first:],
        "settled_on": days["date"][0] + timedelta(days=SETTLED_AFTER_DAYS * days["is_settling"][0]),
        "new_bests": list(_new_bests(cycling, days["date"][first])) if cycling else [],
    }


def _new_bests(efforts: Efforts, since: date) -> Iterator[dict[str, Any]]:
    days = np.array(efforts.days, "datetime64[D]")
    for duration_s in HEADLINE_DURATIONS_S:
        bests_w = efforts.bests_w[:, DURATIONS_S.index(duration_s)].round()
        for ride in np.flatnonzero(days >= since).tolist():
            earlier_w = bests_w[:ride][(days[:ride] > efforts.days[ride] - BESTS_OF) & (bests_w[:ride] > 0)]
            if len(earlier_w) >= MIN_EARLIER_RIDES and bests_w[ride] >= MARGIN * earlier_w.max():
                yield {
                    "ride_id": efforts.ride_ids[ride],
                    "date": efforts.days[ride].isoformat(),
                    "duration_s": duration_s,
                    "power_w": int(bests_w[ride]),
                    "before_w": int(earlier_w.max()),
                }
