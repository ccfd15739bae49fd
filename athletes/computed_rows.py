"""Updating an athlete's computed rows by writing only those that differ, so that one more ride costs one more row."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from athletes.models import Athlete


class RowChanges:
    """What it takes for the athlete's `rows` to be those `wanted`. Compare outside a transaction, and apply in one."""

    def __init__(self, athlete: Athlete, rows: QuerySet[Any], wanted: Sequence[dict[str, Any]]) -> None:
        self._stored, names = rows.filter(athlete=athlete), list(wanted[0]) if wanted else []
        known = {pk: _key(values) for pk, *values in self._stored.values_list("pk", *names)}
        keys = [_key([row[name] for name in names]) for row in wanted]
        kept = set(known.values()).intersection(keys)
        self._stale = [pk for pk, key in known.items() if key not in kept]
        self._new = [
            rows.model(athlete=athlete, **row) for row, key in zip(wanted, keys, strict=True) if key not in kept
        ]

    def __bool__(self) -> bool:
        return bool(self._stale or self._new)

    def apply(self) -> None:
        self._stored.filter(pk__in=self._stale).delete()
        self._stored.bulk_create(self._new)


def _key(values: list[Any]) -> tuple[Any, ...]:
    return tuple([frozenset(v.items()) if type(v) is dict else _key(v) if type(v) is list else v for v in values])
