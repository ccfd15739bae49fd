"""Stored files. Their names say nothing about their owner, and they last exactly as long as their row."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete

from pulseline.teams.models import Team
from pulseline.teams.scoping import current_team_id


@contextmanager
def new_files(athlete_id: int) -> Iterator[Callable[[File], str]]:
    """Gives a function that stores a file and returns its name. If the block fails, the files are removed."""
    folder = _folder(current_team_id(), athlete_id)
    names: list[str] = []

    def store(content: File) -> str:
        names.append(default_storage.save(f"{folder}/{uuid.uuid4().hex}", content))
        return names[-1]

    try:
        yield store
    except Exception:
        for name in names:
            default_storage.delete(name)
        raise


def read(name: str | None) -> bytes:
    with default_storage.open(str(name)) as stored:
        return stored.read()


def discard_on_commit(name: str | None) -> None:
    if name:
        transaction.on_commit(partial(default_storage.delete, name), robust=True)


def discard_athlete_files(instance: Any, **_: Any) -> None:
    """The whole folder, since a killed import leaves files that no row names."""
    transaction.on_commit(partial(_empty, _folder(instance.team_id, instance.pk)), robust=True)


def _folder(team_id: int, athlete_id: int) -> str:
    return f"{Team.objects.get(pk=team_id).folder.hex}/{athlete_id}"


def _empty(folder: str) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")


def delete_files_with_rows(*owners: type[models.Model]) -> None:
    for owner in owners:
        post_delete.connect(_discard_files, sender=owner)


def _discard_files(instance: models.Model, **_: Any) -> None:
    for field in instance._meta.fields:
        if isinstance(field, models.FileField):
            discard_on_commit(getattr(instance, field.name).name)
