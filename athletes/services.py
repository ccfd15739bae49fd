"""Every change to an athlete's data goes through here, from a page, the API or the admin, so that results follow."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.http import Http404

from athletes.models import Assignment, Athlete, AthleteRow, LabTest, Ride, Threshold, Upload, Weight
from athletes.profiles import profile_on
from athletes.rides import follow_edit
from pulseline.jobs.events import record_each, record_events
from pulseline.jobs.queue import dispatch_on_commit
from pulseline.teams import audit
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Action

PROFILE_VALUES = ("weight_kg", *Threshold.VALUES)


@team_transaction()
def create_athlete(actor: Actor, values: Mapping[str, object]) -> Athlete:
    require(actor.coaches)
    athlete = Athlete()
    edit_athlete(athlete, values)
    assign_to_maker(actor, [athlete])
    return athlete


def assign_to_maker(actor: Actor, athletes: Sequence[Athlete]) -> None:
    if not actor.is_owner:
        Assignment.objects.bulk_create(Assignment(membership=actor.membership, athlete=one) for one in athletes)
        audit.record(actor, Action.GAVE_ACCESS, actor.membership, [one.pk for one in athletes])


@team_transaction()
def edit_athlete(athlete: Athlete, values: Mapping[str, object]) -> None:
    """A weight or threshold among the values that differs from the one in force holds from today."""
    edit(athlete, {name: value for name, value in values.items() if name not in PROFILE_VALUES})
    today = athlete.local_date()
    before = profile_on(athlete, today)
    changed = {name: values[name] for name in PROFILE_VALUES if name in values and values[name] != before.given(name)}
    if cleared := [name for name, value in changed.items() if value is None]:
        raise ValidationError(dict.fromkeys(cleared, "To remove this value, edit or delete its dated entries."))
    if "weight_kg" in changed:
        weight = Weight.objects.filter(athlete=athlete, date=today).first() or Weight(athlete=athlete, date=today)
        edit(weight, {"weight_kg": changed.pop("weight_kg")})
    if changed:
        key = {"athlete": athlete, "date": today, "sport": "cycling"}
        edit(Threshold.objects.filter(**key).first() or Threshold(**key), changed)


@team_transaction()
def edit(row: Athlete | AthleteRow, values: Mapping[str, object]) -> None:
    """Change only these values, whatever else has changed since the row was read."""
    if row.pk:
        reload(row)
    for name, value in values.items():
        setattr(row, name, value)
    save(row)


def reload(row: Athlete | AthleteRow) -> None:
    try:
        row.refresh_from_db()
    except ObjectDoesNotExist as error:
        raise Http404("This has just been deleted.") from error


@team_transaction()
def save(row: Athlete | AthleteRow) -> None:
    if isinstance(row, AthleteRow):
        reload(row.athlete)
    row.check_team()
    row.full_clean(exclude=[field.name for field in row._meta.fields if not field.editable])
    if isinstance(row, Ride) and row.pk:
        follow_edit(row)
    if isinstance(row, LabTest):
        row.summarise()
    row.save(force_update=row.pk is not None)
    if isinstance(row, Weight):
        _weigh_lab_tests([row])
    record(row, "saved")


@team_transaction()
def save_checked(rows: Sequence[Athlete] | Sequence[Weight] | Sequence[Threshold], *, has_results: bool = True) -> None:
    """Many new or changed rows of one kind in a few queries. They must have been read in the same transaction."""
    if not rows:
        return
    model: Any = type(rows[0])
    fields = [
        field.name for field in model._meta.fields if field.editable and not (field.primary_key or field.is_relation)
    ]
    model.objects.bulk_create(rows, update_conflicts=True, update_fields=fields, unique_fields=["id"])
    _weigh_lab_tests([row for row in rows if isinstance(row, Weight)])
    ids = [(getattr(row, "athlete_id", row.pk), row.pk) for row in rows]
    record_each(f"{model._meta.model_name}.saved", ids, has_results=has_results)


@team_transaction()
def delete(row: AthleteRow) -> None:
    """Deleting an upload stops its import, and keeps the rides that it has added."""
    reload(row)
    record(row, "deleted")
    (row.job if isinstance(row, Upload) else row).delete()
    # Other jobs may have been waiting for one that is now gone.
    dispatch_on_commit()


@team_transaction()
def set_archived(actor: Actor, athlete: Athlete, archived: bool) -> None:
    """An archived athlete is off the roster and raises no alerts. Their data and their sign-in stay."""
    require(actor.coaches)
    reload(athlete)
    if athlete.archived != archived:
        edit(athlete, {"archived": archived})
        audit.record(actor, Action.ARCHIVED if archived else Action.UNARCHIVED, athlete_ids=[athlete.pk])


def record(row: Athlete | AthleteRow, change: str) -> None:
    athlete_id = row.pk if isinstance(row, Athlete) else row.athlete_id
    record_events(f"{row._meta.model_name}.{change}", athlete_id=athlete_id, object_ids=[row.pk])


def _weigh_lab_tests(weights: Sequence[Weight]) -> None:
    """The first weight also covers the time before it."""
    given_kg = {weight.athlete_id: weight.weight_kg for weight in weights}
    unweighed = LabTest.objects.filter(athlete_id__in=given_kg, weight_kg=None)
    for athlete_id in set(unweighed.values_list("athlete_id", flat=True)):
        unweighed.filter(athlete_id=athlete_id).update(weight_kg=given_kg[athlete_id])
