"""Storing and finding an athlete's fitted models, of any kind."""

import hashlib
from functools import cache
from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.db.models import QuerySet

from athletes.models import Athlete, ModelledSport
from physiology.models import PersonalModel
from pulseline import files
from pulseline.jobs.events import record_events
from pulseline.jobs.running import Lease
from pulseline.teams.locking import team_transaction

KEPT_VERSIONS = 3
FITTED_TOGETHER = (PersonalModel.Kind.GAS_EXCHANGE, PersonalModel.Kind.AO20)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def shipped_digest(file: Path) -> str:
    """Part of each personal model's digest, so that new shipped weights cause a refit."""
    return hashlib.sha256(file.read_bytes()).hexdigest()


def versions(athlete_id: int, kind: str, sport: str = ModelledSport.CYCLING) -> QuerySet[PersonalModel]:
    return PersonalModel.objects.filter(athlete_id=athlete_id, kind=kind, sport=sport)


def in_use(athlete: Athlete, kind: str, sport: str = ModelledSport.CYCLING) -> PersonalModel | None:
    return versions(athlete.pk, kind, sport).filter(in_use=True).first()


def is_current(model: PersonalModel) -> bool:
    latest_digest = versions(model.athlete_id, model.kind, model.sport).values_list("data_digest", flat=True).first()
    return latest_digest == model.data_digest


def publish(lease: Lease, model: PersonalModel, weights: bytes = b"") -> None:
    """The new version retires the older ones, which may have learnt from data that has since been deleted."""
    with files.new_files(model.athlete_id) as store:
        model.was_used = model.in_use
        model.weights = store(ContentFile(weights)) if weights else ""
        with lease.commit():
            older = versions(model.athlete_id, model.kind, model.sport)
            older.update(in_use=False)
            older.filter(pk__in=list(older.values_list("pk", flat=True)[KEPT_VERSIONS - 1 :])).delete()
            model.save()
            record_events(f"{model.kind}_model.saved", athlete_id=model.athlete_id, object_ids=[model.pk])


def withdraw(lease: Lease, model: PersonalModel) -> None:
    """Remove every version of this model, because too little data is left for it."""
    older = versions(model.athlete_id, model.kind, model.sport)
    if ids := list(older.values_list("pk", flat=True)):
        with lease.commit():
            older.delete()
            record_events(f"{model.kind}_model.deleted", athlete_id=model.athlete_id, object_ids=ids)


@team_transaction()
def retrain(athlete_id: int) -> None:
    """Fit every model again, though the data has not changed."""
    PersonalModel.objects.filter(athlete_id=athlete_id).update(data_digest="")
    record_events("retraining.asked", athlete_id=athlete_id, object_ids=[athlete_id])


@team_transaction()
def roll_back(model: PersonalModel) -> None:
    """Delete the newest version. The one before then serves until the athlete's data changes."""
    if model.kind == PersonalModel.Kind.DRIFT:
        raise ValidationError("Expected heart rate is worked out from the rides day by day, and keeps no old weights.")
    for kind in FITTED_TOGETHER if model.kind in FITTED_TOGETHER else [model.kind]:
        newest, *older = list(versions(model.athlete_id, kind, model.sport)) or [model]
        if kind == model.kind and newest != model:
            raise ValidationError("Only the newest version can be rolled back.")
        if not older:
            raise ValidationError("There is no earlier version.")
        older[0].in_use, older[0].data_digest = older[0].was_used, newest.data_digest
        older[0].save()
        newest.delete()
        record_events(f"{kind}_model.saved", athlete_id=model.athlete_id, object_ids=[older[0].pk])
