"""Finding and checking an export's manifest."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

import orjson
from django.core.exceptions import ValidationError
from rest_framework import serializers

from athletes.recordings.archives import Archive, Member
from athletes.recordings.samples import UnreadableError
from coaching.transfer import records

MAX_ROWS = 100_000
DAMAGED = f"The export’s {records.MANIFEST} is damaged."


def file_name(path: str) -> str:
    """An export that was unpacked and zipped again may have gained or lost folders."""
    return PurePosixPath(path).name


def read_manifest(archive: Archive, members: Sequence[Member]) -> dict[str, Any] | None:
    """None if there is no export among the members. Only its `athlete` has been checked."""
    found = [member for member in members if file_name(member.name) == records.MANIFEST]
    if not found:
        return None
    if len(found) > 1:
        raise UnreadableError("This holds several exports. Upload each for its own athlete.")
    try:
        manifest = orjson.loads(archive.read_as_is(found[0], records.MAX_MANIFEST_BYTES))
    except orjson.JSONDecodeError as error:
        raise UnreadableError(DAMAGED) from error
    if not isinstance(manifest, dict) or "format_version" not in manifest:
        raise UnreadableError(DAMAGED)
    if manifest["format_version"] != records.FORMAT_VERSION:
        raise UnreadableError("This export comes from a newer Pulseline. Ask for this server to be updated.")
    for name in records.TABLES:
        if not isinstance(rows := manifest.get(name), list) or not all(isinstance(row, dict) for row in rows):
            raise UnreadableError(DAMAGED)
        if len(rows) > MAX_ROWS:
            raise UnreadableError(f"The export has more {name.replace('_', ' ')} than the limit of {MAX_ROWS:,}.")
    with refusing(DAMAGED):
        return manifest | {"athlete": records.AthleteRecord().run_validation(manifest.get("athlete"))}


@contextmanager
def refusing(prefix: str = "") -> Iterator[None]:
    """Turns either kind of validation error into a reader's refusal."""
    try:
        yield
    except (ValidationError, serializers.ValidationError) as error:
        raise UnreadableError(
            " ".join([prefix, *_sentences(serializers.as_serializer_error(error))]).strip()
        ) from error


def _sentences(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, part in detail.items():
            yield from _sentences(part, name if name not in ("non_field_errors", "__all__") else "")
    elif isinstance(detail, list):
        for part in detail:
            yield from _sentences(part, field)
    else:
        yield f"{field}: {detail}" if field else str(detail)
