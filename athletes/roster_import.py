"""Adding and updating many athletes from a coach's list. Nothing is stored until its preview is accepted."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import product
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import models
from django.utils import timezone
from django.utils.text import capfirst

from athletes import services
from athletes.access import visible_athletes
from athletes.models import Athlete, ModelledSport, Threshold, Weight
from athletes.models.validators import reading
from athletes.names import name_words
from athletes.profiles import histories
from athletes.recordings.archives import read_limited
from athletes.recordings.lab.sheets import MAX_BYTES
from athletes.recordings.roster.table import Line, Roster, read_roster
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction

FIELDS: dict[Any, Sequence[str]] = {
    Athlete: ("name", "email", "group", "sex", "birth_year", "time_zone"),
    Weight: ("weight_kg",),
    Threshold: Threshold.VALUES,
}
DAY = timedelta(days=1)


class Effect(models.TextChoices):
    NEW = "new"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REFUSED = "refused"


@dataclass
class Entry:
    number: int
    values: dict[str, Any]
    problems: list[str]
    # The one in the team whom it is about
    athlete: Athlete | None = None
    changes: Sequence[str] = ()
    # What is to be saved, the athlete first
    rows: list[Any] = field(default_factory=list)
    is_added: bool = False

    @property
    def effect(self) -> Effect:
        if self.problems:
            return Effect.REFUSED
        return (
            Effect.UPDATED if self.changes else Effect.UNCHANGED if self.athlete and not self.is_added else Effect.NEW
        )

    @property
    def is_bare(self) -> bool:
        """Among fuller rows, it may be a heading."""
        return self.effect == Effect.NEW and len(self.values) == 1


def read(file: File, *, in_pounds: bool = False) -> Roster:
    with reading("file"):
        return read_roster(read_limited(file, MAX_BYTES), in_pounds=in_pounds)


def preview(actor: Actor, lines: Sequence[Line]) -> list[Entry]:
    """A row is about a stored athlete of the same name, unless their addresses or years of birth differ."""
    require(actor.coaches)
    stored, earlier = list(visible_athletes(actor)), defaultdict[frozenset[str], list[Entry]](list)
    groups, known = {_folded(one.group): one.group for one in reversed(stored)}, defaultdict(list)
    for athlete in stored:
        known[name_words(athlete.name)].append(athlete)
    entries = [Entry(line.number, dict(line.values), list(line.problems)) for line in lines]
    for group in sorted((entry.values.get("group", "") for entry in entries), key=_oddness):
        groups.setdefault(_folded(group), group)
    for entry in entries:
        values, key = entry.values, name_words(entry.values["name"])
        values |= {"group": groups[_folded(values["group"])]} if "group" in values else {}
        matches = [athlete for athlete in known[key] if _could_be(values, vars(athlete))]
        entry.athlete = matches[0] if len(matches) == 1 else None
        entry.problems += ["It has no name."] * (not key)
        if len(matches) > 1:
            entry.problems.append("Several athletes have this name. Add their email or year of birth to both.")
        for other in earlier[key] if key else ():
            if _could_be(values, other.values) or (entry.athlete and entry.athlete == other.athlete):
                entry.problems.append(f"This seems to be the athlete of row {other.number} again.")
                break
        earlier[key].append(entry)
    _prepare_rows([entry for entry in entries if entry.values["name"]])
    return entries


@team_transaction()
def apply(actor: Actor, lines: Sequence[Line], time_zone: str) -> list[Entry]:
    """Refused rows are left out. `time_zone` is for new athletes whose row names none."""
    entries = preview(actor, lines)
    new, updated = ([entry for entry in entries if entry.effect == one] for one in (Effect.NEW, Effect.UPDATED))
    for entry in new:
        entry.athlete, entry.is_added = entry.rows[0], True
        entry.rows[0].time_zone = entry.values.get("time_zone", time_zone)
        for row in entry.rows[1:]:
            row.date = row.athlete.local_date()
    for model, group in product((Athlete, Weight, Threshold), (new, updated)):
        rows: list[Any] = [row for entry in group for row in entry.rows if type(row) is model]
        services.save_checked(rows, has_results=group is updated)
    services.assign_to_maker(actor, [entry.rows[0] for entry in new])
    return entries


def _prepare_rows(entries: Sequence[Entry]) -> None:
    """A changed weight or threshold holds from today, in the row that today may already have."""
    ids, now = [entry.athlete.pk for entry in entries if entry.athlete], timezone.now()
    found, recent = histories(ids, now.date() - DAY), {"athlete_id__in": ids, "date__gte": now.date() - DAY}
    stored: list[Any] = [
        *Weight.objects.filter(**recent),
        *Threshold.objects.filter(**recent, sport=ModelledSport.CYCLING),
    ]
    dated = {(type(row), row.athlete_id, row.date): row for row in stored}
    for entry in entries:
        given, athlete = entry.values, copy(entry.athlete) or Athlete()
        if entry.athlete:
            profile = found[athlete.pk].on(athlete.local_date())
            current = vars(athlete) | {name: profile.given(name) for name in services.PROFILE_VALUES}
            given = {name: value for name, value in given.items() if name != "name" and value != current[name]}
            entry.changes = list(given)
        for model, names in FIELDS.items():
            if own := {name: given[name] for name in names if name in given}:
                day = athlete.local_date(now)
                row: Any = athlete if model is Athlete else dated.get((model, athlete.pk, day)) or model(date=day)
                vars(row).update(own)
                if row is not athlete:
                    row.athlete = athlete
                entry.rows.append(row)
                entry.problems += _problems(row, own)


def _problems(row: Any, given: Collection[str]) -> Iterator[str]:
    try:
        row.clean_fields(exclude=[one.name for one in row._meta.fields if one.name not in given])
        row.clean()
    except ValidationError as error:
        for name, errors in error.update_error_dict({}).items():
            label = f"{capfirst(row._meta.get_field(name).verbose_name)}: " if name in given else ""
            yield label + " ".join(ValidationError(errors).messages)


def _could_be(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return all(not (one.get(name) and other.get(name)) or one[name] == other[name] for name in ("email", "birth_year"))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().strip(" .").split())


def _oddness(group: str) -> tuple[bool, bool, bool]:
    """Of several spellings of a group, the plainest is kept."""
    return not unicodedata.is_normalized("NFKC", group), group.endswith("."), group.islower() or group.isupper()
