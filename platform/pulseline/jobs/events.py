from collections.abc import Sequence

from django.db import transaction
from django.dispatch import Signal

from pulseline.jobs.models import Event

event_recorded = Signal()


def record_events(kind: str, *, athlete_id: int, object_ids: Sequence[int]) -> None:
    record_each(kind, [(athlete_id, pk) for pk in object_ids])


@transaction.atomic(savepoint=False)
def record_each(kind: str, ids: Sequence[tuple[int, int]], *, has_results: bool = True) -> None:
    """For pairs of an athlete's id and an object's. Without `has_results`, as for a new athlete, no job follows.

    Call this in the transaction that changes the data: events and their jobs then commit with it, or not at all.
    """
    Event.objects.bulk_create(Event(kind=kind, athlete_id=athlete_id, object_id=pk) for athlete_id, pk in ids)
    if ids and has_results:
        event_recorded.send(Event, kind=kind, athlete_ids={athlete_id for athlete_id, _ in ids})
