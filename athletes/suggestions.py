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
        # Whoever changed a value knew the rides before it. A first value is often a guess.
        since = max(today - RECENT, history.changed_on(today, efforts.sport, name))
        candidates = np.where((days >= since) & (ride_ids > (settled.get(name) or 0)), values, 0)
        best, given = int(candidates.argmax()), profile.given(name)
        if candidates[best] >= (given * MARGINS[name] if given else getattr(profile, name) or np.inf):
            yield {
                "sport": efforts.sport,
                "name": name,
                "value": float(candidates[best]),
                "current_value": given,
                "date": efforts.days[best],
                "ride_id": efforts.ride_ids[best],
            }


@team_transaction()
def decide(suggestion: Suggestion, decision: str) -> None:
    services.reload(suggestion)
    if suggestion.decision:
        raise ValidationError(f"This suggestion has already been {suggestion.decision}.")
    if decision == Suggestion.Decision.ACCEPTED:
        _accept(suggestion)
    suggestion.decision = decision
    suggestion.settled_ride_id = Ride.objects.filter(athlete=suggestion.athlete).aggregate(last=Max("pk"))["last"]
    suggestion.save()
    services.record(suggestion, "saved")


def _accept(suggestion: Suggestion) -> None:
    name, key = suggestion.name, {"athlete": suggestion.athlete, "sport": suggestion.sport}
    rows = Threshold.objects.filter(**key).order_by("date")
    first = rows.exclude(**{name: None}).first()
    # A first value is dated when it was typed, which may be after this ride. It stays for the rides before.
    if first and first.covers_earlier and suggestion.date <= first.date <= suggestion.athlete.local_date():
        before = min(rows[0].date, suggestion.date) - timedelta(days=1)
        services.save(Threshold(**key, date=before, **{name: getattr(first, name)}))
        setattr(first, name, None)
        (services.save if any(getattr(first, other) for other in Threshold.VALUES) else services.delete)(first)
    threshold = rows.filter(date=suggestion.date).first() or Threshold(
        **key, date=suggestion.date, covers_earlier=False
    )
    services.edit(threshold, {name: suggestion.value})
