"""Adding and updating many athletes from a coach's list. Nothing is stored until its preview is accepted."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import models
from django.utils.text import capfirst

from athletes import services
from athletes.access import visible_athletes
from athletes.models import Athlete, Threshold, Weight
from athletes.models.validators import reading
from athletes.profiles import histories
from athletes.recordings.archives import read_limited
from athletes.recordings.lab.sheets import MAX_BYTES
from athletes.recordings.roster.table import Line, Roster, read_roster
from pulseline.jobs.models import Event
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction

PERSONAL_VALUES = ("name", "email", "group", "sex", "birth_year", "time_zone")
VALUES = (*PERSONAL_VALUES, *services.PROFILE_VALUES)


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
    is_added: bool = False

    @property
    def effect(self) -> Effect:
        if self.problems:
            return Effect.REFUSED
        return (
            Effect.UPDATED if self.changes else Effect.UNCHANGED if self.athlete and not self.is_added else Effect.NEW
        )


def read(file: File, *, in_pounds: bool = False) -> Roster:
    with reading("file"):
        return read_roster(read_limited(file, MAX_BYTES), in_pounds=in_pounds)


def preview(actor: Actor, lines: Sequence[Line]) -> list[Entry]:
    """A row is about a stored athlete of the same name, unless their addresses or years of birth differ."""
    require(actor.coaches)
    stored, earlier = list(visible_athletes(actor)), defaultdict[str, list[Entry]](list)
    groups, known = {_folded(one.group): one.group for one in reversed(stored)}, defaultdict(list)
    for athlete in stored:
        known[_folded(athlete.name)].append(athlete)
    entries = [Entry(line.number, dict(line.values), list(line.problems)) for line in lines]
    for group in sorted((entry.values.get("group", "") for entry in entries), key=_oddness):
        groups.setdefault(_folded(group), group)
    for entry in entries:
        values, key = entry.values, _folded(entry.values.get("name", ""))
        values |= {"group": groups[_folded(values["group"])]} if "group" in values else {}
        matches = [athlete for athlete in known[key] if _could_be(values, vars(athlete))]
        entry.athlete = matches[0] if len(matches) == 1 else None
        entry.problems += _problems(values)
        if len(matches) > 1:
            entry.problems.append("Several athletes have this name. Add their email or year of birth to both.")
        for other in earlier[key] if key else ():
            if _could_be(values, other.values) or (entry.athlete and entry.athlete == other.athlete):
                entry.problems.append(f"This seems to be the athlete of row {other.number} again.")
                break
        earlier[key].append(entry)
    _note_changes([entry for entry in entries if entry.athlete])
    return entries


def apply(actor: Actor, lines: Sequence[Line], time_zone: str) -> list[Entry]:
    """Refused rows are left out. `time_zone` is for new athletes whose row names none."""
    with team_transaction():
        entries = preview(actor, lines)
        new = [entry for entry in entries if entry.effect == Effect.NEW]
        added = _add(actor, [{"time_zone": time_zone} | entry.values for entry in new])
    for entry in entries:
        if entry.athlete and entry.effect == Effect.UPDATED:
            try:
                services.edit_athlete(entry.athlete, {name: entry.values[name] for name in entry.changes})
            except ValidationError as error:
                entry.problems += error.messages
    for entry, athlete in zip(new, added, strict=True):
        entry.athlete, entry.is_added = athlete, True
    return entries


def _add(actor: Actor, rows: Sequence[Mapping[str, Any]]) -> list[Athlete]:
    """In a few queries. Without rides they have no results, so their events need no jobs."""
    parts = [_parts(values) for values in rows]
    athletes = Athlete.objects.bulk_create(athlete for athlete, *_ in parts)
    events = [Event(kind="athlete.saved", athlete_id=one.pk, object_id=one.pk) for one in athletes]
    for model in (Weight, Threshold):
        dated: list[Any] = [row for _, *own in parts for row in own if isinstance(row, model)]
        for row in dated:
            row.date = row.athlete.local_date()
        kind = f"{model._meta.model_name}.saved"
        events += [
            Event(kind=kind, athlete_id=row.athlete_id, object_id=row.pk) for row in model.objects.bulk_create(dated)
        ]
    Event.objects.bulk_create(events)
    services.assign_to_maker(actor, athletes)
    return athletes


def _parts(values: Mapping[str, Any]) -> list[Any]:
    """An athlete, and their weight and thresholds where any are given."""
    athlete = Athlete(**{name: values[name] for name in PERSONAL_VALUES if name in values})
    given = {Weight: ["weight_kg"], Threshold: Threshold.VALUES}
    chosen = {model: {name: values[name] for name in names if name in values} for model, names in given.items()}
    return [athlete, *(model(athlete=athlete, **own) for model, own in chosen.items() if own)]


def _problems(values: Mapping[str, Any]) -> Iterator[str]:
    if not values.get("name"):
        yield "It has no name."
        return
    for row in _parts(values):
        try:
            row.clean_fields(exclude=[field.name for field in row._meta.fields if field.name not in values])
            row.clean()
        except ValidationError as error:
            for name, errors in error.update_error_dict({}).items():
                label = f"{capfirst(row._meta.get_field(name).verbose_name)}: " if name in values else ""
                yield label + " ".join(ValidationError(errors).messages)


def _note_changes(entries: Sequence[Entry]) -> None:
    found = histories([entry.athlete.pk for entry in entries if entry.athlete])
    for entry in entries:
        if athlete := entry.athlete:
            profile = found[athlete.pk].on(athlete.local_date())
            current = vars(athlete) | {name: profile.given(name) for name in services.PROFILE_VALUES}
            entry.changes = [name for name, value in entry.values.items() if name != "name" and value != current[name]]


def _could_be(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return all(not (one.get(name) and other.get(name)) or one[name] == other[name] for name in ("email", "birth_year"))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").strip(" .").split())


def _oddness(group: str) -> tuple[bool, bool, bool]:
    """Of several spellings of a group, the plainest is kept."""
    return not unicodedata.is_normalized("NFKC", group), group.endswith("."), group.islower() or group.isupper()
