"""Higher thresholds that recent rides point to. A lower one is never suggested: few efforts are maximal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Max

from athletes import services
from athletes.models import Athlete, Ride, Suggestion, Threshold
from athletes.profiles import History
from athletes.recordings.samples import Floats
from pulseline.teams.locking import team_transaction

RECENT = timedelta(days=42)
# Less than this above the given value is within what sensors differ by.
MARGINS = {"ftp_w": 1.02, "threshold_hr_bpm": 1.015, "max_hr_bpm": 1.01}


@dataclass(frozen=True)
class Efforts:
    """The rides of one sport, oldest first."""

    sport: str
    ride_ids: Sequence[int]
    days: Sequence[date]
    bests_w: Floats
    shown: Mapping[str, Floats]


def suggest(athlete: Athlete, history: History, efforts: Efforts) -> Iterator[dict[str, Any]]:
    today = athlete.local_date()
    profile, days, ride_ids = history.on(today, efforts.sport), np.array(efforts.days), np.array(efforts.ride_ids)
    decided = Suggestion.objects.filter(athlete=athlete, sport=efforts.sport).exclude(decision=None).order_by()
    settled = dict(decided.values_list("name").annotate(Max("settled_ride_id")))
    for name, values in efforts.shown.items():
        dates = [day for day in history.dates_given(efforts.sport, name) if day <= today]
        # Whoever changed a value knew the rides before it. A first value is often a guess.
        since = max(today - RECENT, dates[-1] if len(dates) > 1 else date.min)
        candidates = np.where((days >= since) & (ride_ids > (settled.get(name) or 0)), values, 0)
        best, given = int(candidates.argmax()), profile.given(name)
        if candidates[best] >= (given * MARGINS[name] if given else getattr(profile, name) or np.inf):
            yield {
                "sport": efforts.sport,
                "name": name,
                "value": float(candidates[best]),
                "current_value": given,
                "date": max([efforts.days[best], *dates[-1:]]),
                "ride_id": efforts.ride_ids[best],
            }


@team_transaction()
def decide(suggestion: Suggestion, decision: str) -> None:
    services.reload(suggestion)
    if suggestion.decision:
        raise ValidationError(f"This suggestion has already been {suggestion.decision}.")
    if decision == Suggestion.Decision.ACCEPTED:
        key = {"athlete": suggestion.athlete, "date": suggestion.date, "sport": suggestion.sport}
        threshold = Threshold.objects.filter(**key).first() or Threshold(**key, covers_earlier=False)
        services.edit(threshold, {suggestion.name: suggestion.value})
    suggestion.decision = decision
    suggestion.settled_ride_id = Ride.objects.filter(athlete=suggestion.athlete).aggregate(last=Max("pk"))["last"]
    suggestion.save()
    services.record(suggestion, "saved")
