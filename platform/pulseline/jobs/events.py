from collections.abc import Sequence

from django.db import transaction
from django.dispatch import Signal

from pulseline.jobs.models import Event

event_recorded = Signal()


@transaction.atomic(savepoint=False)
def record_events(kind: str, *, athlete_id: int, object_ids: Sequence[int]) -> None:
    """Call this in the transaction that changes the data: events and their jobs then commit with it, or not at all."""
    if object_ids:
        Event.objects.bulk_create(Event(kind=kind, athlete_id=athlete_id, object_id=pk) for pk in object_ids)
        event_recorded.send(Event, kind=kind, athlete_id=athlete_id)
