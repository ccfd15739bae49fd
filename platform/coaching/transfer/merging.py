"""Adding one of an export's tables to an athlete. What they already have stays, and the export fills its gaps."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError

from athletes.models import Athlete, Outcome, Source
from athletes.recordings.samples import UnreadableError
from coaching.models import PlannedRide
from coaching.transfer import records
from coaching.transfer.manifest import refusing
from pulseline.jobs.events import record_events


class Table:
    def __init__(self, athlete: Athlete, record: Any, rows: Sequence[dict[str, Any]]) -> None:
        """Checks the rows, which takes too long for a transaction."""
        self.athlete, self.record, self.model, serializer = athlete, record, record.Meta.model, record()
        self.rows: list[Any] = []
        self.errors: list[UnreadableError] = []
        for number, values in enumerate(rows, 1):
            try:
                with refusing(f"Row {number} was left out."):
                    self.rows.append(self._checked(serializer.run_validation(values)))
            except UnreadableError as error:
                self.errors.append(UnreadableError(str(error)))

    def merge(self) -> tuple[Outcome, str]:
        stored, is_unique = defaultdict(list), bool(self.model._meta.constraints)
        for row in records.rows_of(self.record, self.athlete):
            stored[self._key(row)].append(row)
        new, filled, differing = [], [], 0
        for row in self.rows:
            if not (twins := stored[self._key(row)]):
                new.append(self._linked(row))
                twins += [row] * is_unique
            elif is_unique:
                filled += [twins[0]] * self._fill(twins[0], row)
                differing += any(getattr(row, name) not in (None, getattr(twins[0], name)) for name in self._fields)
            else:
                twins.pop()
        changed = [row.pk for row in [*self.model.objects.bulk_create(new), *filled]]
        record_events(f"{self.model._meta.model_name}.saved", athlete_id=self.athlete.pk, object_ids=changed)
        kept = f" {differing:,} differed from what is already here for that day, which was kept." * bool(differing)
        if changed:
            return Outcome.IMPORTED, f"{len(changed):,} added.{kept}"
        return (Outcome.DUPLICATE, f"Already here.{kept}") if self.rows else (Outcome.FAILED, "")

    @property
    def _fields(self) -> list[str]:
        return self.record.Meta.fields

    def _checked(self, values: dict[str, Any]) -> Any:
        links = {name: values.pop(name) for name in ("ride_link", "plan_link") if name in values}
        row = self.model(athlete=self.athlete, **values)
        # A planned ride would replace its copy of the plan.
        if self.model is not PlannedRide:
            row.clean()
        vars(row).update(links)
        return row

    def _key(self, row: Any) -> tuple[Any, ...]:
        return tuple(getattr(row, name) for name in self.record.KEY)

    def _fill(self, stored: Any, row: Any) -> bool:
        gaps = {name: getattr(row, name) for name in self._fields if getattr(stored, name) is None}
        if stored.pk and any(value is not None for value in gaps.values()):
            with suppress(ValidationError):
                self.model(
                    athlete=self.athlete, **{name: getattr(stored, name) for name in self._fields} | gaps
                ).clean()
                vars(stored).update(gaps)
                stored.save()
                return True
        return False

    def _linked(self, row: Any) -> Any:
        """A comment whose ride did not arrive is kept without it."""
        if link := vars(row).get("ride_link"):
            row.ride = self._rides.get(link)
        if link := vars(row).get("plan_link"):
            row.plan = self._plans.get(link)
        return row

    @cached_property
    def _rides(self) -> dict[str, Any]:
        recorded = Source.objects.filter(athlete=self.athlete).order_by().values_list("ride_id", "fingerprint")
        return self._stubs(
            records.RideRecord, [*records.links(records.ManualRideRecord, self.athlete).items(), *recorded]
        )

    @cached_property
    def _plans(self) -> dict[str, Any]:
        return self._stubs(records.PlanRecord, records.links(records.PlanRecord, self.athlete).items())

    def _stubs(self, record: Any, links: Any) -> dict[str, Any]:
        """With their team, so that the check of each new row's links needs no query."""
        return {link: record.Meta.model(pk=pk, team_id=self.athlete.team_id) for pk, link in links}
