"""Stored files. Their names say nothing about their owner, and they last exactly as long as their row."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from pulseline.teams.models import Team
from pulseline.teams.scoping import current_team_id


@contextmanager
def new_files(athlete_id: int) -> Iterator[Callable[[File], str]]:
    """Gives a function that stores a file and returns its name. If the block fails, the files are removed."""
    folder = athlete_folder(athlete_id)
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


def athlete_folder(athlete_id: int) -> str:
    return f"{Team.objects.get(pk=current_team_id()).folder.hex}/{athlete_id}"


def contents(folder: str) -> list[str]:
    """All that is stored under it, each folder after its files. A killed import leaves files that no row names."""
    try:
        folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return []
    inner = [name for one in folders for name in contents(f"{folder}/{one}")]
    return [*inner, *(f"{folder}/{name}" for name in names), folder]


@receiver(post_delete, sender=Team)
def discard_team_files(instance: Team, **_: Any) -> None:
    def discard() -> None:
        for name in contents(instance.folder.hex):
            default_storage.delete(name)

    transaction.on_commit(discard, robust=True)


def delete_files_with_rows(*owners: type[models.Model]) -> None:
    for owner in owners:
        post_delete.connect(_discard_files, sender=owner)


def _discard_files(instance: models.Model, **_: Any) -> None:
    for field in instance._meta.fields:
        if isinstance(field, models.FileField):
            discard_on_commit(getattr(instance, field.name).name)
