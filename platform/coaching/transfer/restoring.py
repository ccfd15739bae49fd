"""Importing an export. It arrives as an upload, and its originals are read again as any ride's are."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import orjson
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile

from athletes import importing, services
from athletes.duplicates import Placed
from athletes.importing import ReadFile, Store
from athletes.lab_tests import create_lab_test
from athletes.models import Athlete, LabTest, Outcome, Ride, Source, Upload
from athletes.models.validators import reading
from athletes.names import name_words
from athletes.recordings.archives import Archive, Member
from athletes.recordings.samples import UnreadableError
from athletes.rides import follow_edit
from athletes.sources import read_again
from athletes.uploads import create_upload, file_label
from coaching.transfer import records
from coaching.transfer.manifest import file_name, read_manifest, refusing
from coaching.transfer.merging import Table
from pulseline.jobs.running import Lease
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction

# Each of their rows has files, and is a step of its own.
WITH_FILES = ("lab_tests", "rides")
MAX_LAB_FILE_BYTES = 64 * 2**20


def import_upload(lease: Lease) -> None:
    importing.import_turn(lease, Exports())


def add_from_export(actor: Actor, file: File) -> Upload:
    """A new athlete, whose data follows."""
    require(actor.coaches)
    with reading("file"), tempfile.TemporaryFile() as inner:
        archive = Archive(file, inner)
        manifest = read_manifest(archive, archive.members(file_label(file.name)))
    if manifest is None:
        raise ValidationError(
            {"file": "This is no Pulseline export. For other rides, add the athlete and upload them."}
        )
    file.seek(0)
    return create_upload(services.create_athlete(actor, manifest["athlete"]), [file])


class Exports:
    def plan(self, upload: Upload, archive: Archive, members: list[Member]) -> list[Member]:
        if (manifest := read_manifest(archive, members)) is None:
            return members
        _restore_profile(upload.athlete, manifest["athlete"])
        by_name, used = {file_name(member.name): member for member in members}, {records.MANIFEST}
        steps = []
        for table in records.TABLES:
            used.add(f"{table}.csv")
            for rows in ([row] for row in manifest[table]) if table in WITH_FILES else filter(None, [manifest[table]]):
                names = list(_named_files(rows[0])) if table in WITH_FILES else []
                used.update(names)
                found = {name: vars(by_name[name]) | {"record": ""} for name in names if name in by_name}
                label = names[0] if names else table.replace("_", "-" if table == "check_ins" else " ").capitalize()
                steps.append(Member(label, record=orjson.dumps({"table": table, "rows": rows, "files": found})))
        steps = steps or [Member("Profile", record=orjson.dumps({"table": None}))]
        return steps + [member for member in members if file_name(member.name) not in used]

    def read(self, upload: Upload, archive: Archive, member: Member, store: Store) -> ReadFile:
        step = orjson.loads(member.record)
        if step["table"] is None:
            return ReadFile(member.name, finish=lambda: (Outcome.IMPORTED, ""))
        record = records.TABLES[step["table"]]
        if step["table"] not in WITH_FILES:
            table = Table(upload.athlete, record, step["rows"])
            return ReadFile(member.name, errors=table.errors, finish=table.merge)

        def find(path: str) -> Member:
            if file_name(path) not in step["files"]:
                raise UnreadableError(f"The export lacks the file {file_label(path)}.")
            return Member(**step["files"][file_name(path)])

        with refusing():
            values = record().run_validation(step["rows"][0])
            if record is records.LabTestRecord:
                paths = {name: values.pop(name) for name in ("file", "power_file")}
                contents = {
                    name: archive.read_as_is(find(path), MAX_LAB_FILE_BYTES)
                    for name, path in paths.items()
                    if path or name == "file"
                }
                outcome = _restore_lab_test(upload.athlete, values, contents)
                return ReadFile(member.name, finish=lambda: outcome)
        read = ReadFile(member.name)
        for known in values.pop("sources"):
            try:
                content = archive.read(find(known.pop("file")))
                found = read_again(Source(athlete=upload.athlete, shares_original=False, **known), content)
            except UnreadableError as error:
                read.errors.append(UnreadableError(str(error)))
            else:
                read.add(found, store(ContentFile(content.original)), len(content.original), store)
        read.finish = partial(_restore_edits, read, values) if read.arrivals else None
        return read


def _named_files(row: Mapping[str, Any]) -> Iterator[str]:
    """Of a row that has not been checked yet."""
    sources = row["sources"][: records.MAX_SOURCES] if isinstance(row.get("sources"), list) else [row]
    paths = (one.get(name) for one in sources if isinstance(one, dict) for name in ("file", "power_file"))
    return (file_name(path) for path in paths if path and isinstance(path, str))


@team_transaction()
def _restore_profile(athlete: Athlete, exported: dict[str, Any]) -> None:
    """What has been merged cannot be told apart again, so any sign of another person stops it."""
    services.reload(athlete)
    if exported["simulated"] != athlete.simulated:
        raise UnreadableError("Simulated and real data are not mixed. Add this export as a new athlete.")
    theirs, ours = name_words(exported["name"]), name_words(athlete.name)
    empty = [field for field in ("sex", "birth_year") if getattr(athlete, field) is None]
    differing = ["name"] * (not (theirs <= ours or ours <= theirs)) + [
        field.replace("_", " ")
        for field in ("sex", "birth_year")
        if field not in empty and exported.get(field) not in (None, getattr(athlete, field))
    ]
    if differing:
        raise UnreadableError(
            f"This is the export of {exported['name']}, and nothing was imported. "
            f"If that is {athlete}, correct the {' and '.join(differing)} under Profile, and retry."
        )
    empty += ["time_zone"] * (not Ride.objects.filter(athlete=athlete).exists())
    empty += [*Athlete.STARTING_VALUES] * (athlete.starting_fitness is None)
    with refusing():
        services.edit(athlete, {field: exported[field] for field in empty if field in exported})


def _restore_lab_test(athlete: Athlete, values: dict[str, Any], contents: Mapping[str, bytes]) -> tuple[Outcome, str]:
    if LabTest.objects.filter(athlete=athlete, fingerprint=hashlib.sha256(contents["file"]).hexdigest()).exists():
        return Outcome.DUPLICATE, "Already here."
    name = values.pop("original_name") or "file"
    values.update((field, ContentFile(content, name)) for field, content in contents.items())
    create_lab_test(athlete, **values)
    return Outcome.IMPORTED, ""


def _restore_edits(read: ReadFile, values: dict[str, Any]) -> tuple[Outcome, str]:
    """On a ride that was already here, only where nothing has been entered."""
    is_new, ride = read.arrivals[0].placed == Placed.NEW, read.arrivals[0].source.ride
    changes = {
        name: value
        for name, value in values.items()
        if name != "start_time"
        and value != getattr(ride, name)
        and (is_new or getattr(ride, name) == Ride._meta.get_field(name).get_default())  # type: ignore[union-attr]
    }
    if changes:
        vars(ride).update(changes)
        if changes.keys() & {"use_heart_rate", "use_power"}:
            follow_edit(ride)
            ride.save()
        else:
            Ride.objects.filter(pk=ride.pk).update(**changes)
        if not is_new:
            services.record(ride, "saved")
    return (Outcome.IMPORTED, "") if is_new else (Outcome.DUPLICATE, "Already here.")
