"""The import job. It works through an upload in short turns that resume file by file."""

import logging
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import pyarrow as pa
import pyarrow.parquet as pq
from django.core.files import File
from django.core.files.base import ContentFile

from athletes.duplicates import Arrival, Placed, place
from athletes.models import FileResult, Outcome, Upload
from athletes.recordings.archives import Archive, Member
from athletes.recordings.samples import NotAnActivityError, UnreadableError
from athletes.sources import Read, read_sources
from athletes.uploads import file_label, printable
from pulseline import files
from pulseline.jobs.running import MAX_ATTEMPTS, JobError, Lease

TURN_FILES, TURN_RIDES = 500, 60
MAX_HIGHLIGHTS = 100
DUPLICATE_MESSAGES = {
    Placed.IDENTICAL: "Skipped as a duplicate: this file is already stored, with the ride of {}.",
    Placed.POORER: "A duplicate of the ride of {}, which keeps its richer recording. Both files are stored.",
    Placed.RICHER: "A duplicate of the ride of {}, which now uses this richer recording. Both files are stored.",
}

Store = Callable[[File], str]
logger = logging.getLogger(__name__)


@dataclass
class ReadFile:
    name: str
    arrivals: list[Arrival] = field(default_factory=list)
    errors: list[UnreadableError] = field(default_factory=list)
    # Of an export's record. It runs once the turn's rides are placed, and says what it did.
    finish: Callable[[], tuple[Outcome, str]] | None = None

    def add(self, read: Read, original: str, original_bytes: int, store: Store) -> None:
        arrival, samples = read
        arrival.source.original, arrival.source.samples_file = original, store(ContentFile(samples))
        arrival.source.size_bytes = original_bytes + len(samples)
        self.arrivals.append(arrival)


class Exports(Protocol):
    """Reads Pulseline's own exports, which hold the rows of higher apps too."""

    def plan(self, upload: Upload, archive: Archive, members: list[Member]) -> list[Member]:
        """The members, with those of an export replaced by its records."""

    def read(self, upload: Upload, archive: Archive, member: Member, store: Store) -> ReadFile: ...


def import_turn(lease: Lease, exports: Exports) -> None:
    upload = Upload.objects.select_related("athlete").get(job=lease.job)
    if not upload.file:
        return
    if upload.files_done == upload.files_total:
        _start_again(lease, upload)
    with (
        files.new_files(upload.athlete_id) as store,
        upload.file.open() as file,
        upload.inner_zips.open() if upload.inner_zips else tempfile.TemporaryFile() as inner,
    ):
        archive = Archive(file, inner)
        listed = [] if upload.listing else _list(upload, archive, exports)
        read_file = partial(_read_file, exports, upload, archive, store)
        read = _read_turn(lease, upload, listed[:TURN_FILES] or _next_members(upload), read_file)
        upload.files_done += len(read)
        if listed and upload.files_done < len(listed):
            upload.listing, upload.inner_zips = store(ContentFile(_dump_members(listed))), store(File(inner))
        with lease.commit():
            _save_turn(upload, read)
    if upload.files_done != upload.files_total:
        lease.continue_later()
    elif upload.file:
        raise JobError("No ride was imported.")


def _start_again(lease: Lease, upload: Upload) -> None:
    upload.files_done, upload.counts, upload.highlights, upload.messages_total = 0, {}, [], 0
    with lease.commit():
        FileResult.objects.filter(upload=upload).delete()
        upload.save()


def _list(upload: Upload, archive: Archive, exports: Exports) -> list[Member]:
    try:
        members = exports.plan(upload, archive, archive.members(upload.name))
    except UnreadableError as error:
        raise JobError(str(error)) from error
    upload.files_total = len(members)
    return members


def _dump_members(members: Sequence[Member]) -> bytes:
    pq.write_table(pa.Table.from_pylist(list(map(vars, members))), sink := pa.BufferOutputStream(), TURN_FILES)
    return sink.getvalue().to_pybytes()


def _next_members(upload: Upload) -> list[Member]:
    group, row = divmod(upload.files_done, TURN_FILES)
    table = pq.ParquetFile(pa.BufferReader(files.read(upload.listing.name))).read_row_group(group, use_threads=False)
    return [Member(**values) for values in table.slice(row).to_pylist()]


def _read_turn(
    lease: Lease, upload: Upload, members: list[Member], read_file: Callable[[Member], ReadFile]
) -> list[ReadFile]:
    if upload.is_reading_alone and lease.job.attempts >= MAX_ATTEMPTS - 1:
        error = UnreadableError("Reading this file stopped the worker each time, perhaps for lack of memory.")
        return [ReadFile(members[0].name, errors=[error])]
    # After a crash, go one file at a time, so that only the culprit is given up.
    if lease.job.attempts > 1:
        with _marked_as_reading(upload):
            return [read_file(members[0])]
    read, rides = [], 0
    for member in lease.one_turn(members):
        read.append(read_file(member))
        if (rides := rides + len(read[-1].arrivals)) >= TURN_RIDES:
            break
    return read


@contextmanager
def _marked_as_reading(upload: Upload) -> Iterator[None]:
    """An exception, such as from a full disk, clears the mark. Only a worker's death leaves it."""
    Upload.objects.filter(pk=upload.pk).update(is_reading_alone=True)
    try:
        yield
    finally:
        Upload.objects.filter(pk=upload.pk).update(is_reading_alone=False)


def _read_file(exports: Exports, upload: Upload, archive: Archive, store: Store, member: Member) -> ReadFile:
    try:
        if member.record:
            return exports.read(upload, archive, member, store)
        content = archive.read(member)
        found = list(read_sources(upload, member, content))
    except UnreadableError as error:
        # Its traceback would hold on to the file's content.
        return ReadFile(member.name, errors=[type(error)(str(error))])
    except OSError:
        raise
    except Exception:
        logger.exception("A file of upload %s broke the reader.", upload.pk)
        return ReadFile(member.name, errors=[UnreadableError("The file could not be read; the server's log says why.")])
    read, original = ReadFile(member.name), ""
    for leg in found:
        if isinstance(leg, UnreadableError):
            read.errors.append(UnreadableError(str(leg)))
        else:
            original = original or store(ContentFile(content.original))
            read.add(leg, original, 0 if read.arrivals else len(content.original), store)
    return read


def _save_turn(upload: Upload, read: Sequence[ReadFile]) -> None:
    place(upload, [arrival for file in read for arrival in file.arrivals])
    for file in read:
        unused = [arrival.source for arrival in file.arrivals if arrival.placed == Placed.IDENTICAL]
        for source in unused:
            files.discard_on_commit(source.samples_file.name)
        kept = {arrival.source.original.name for arrival in file.arrivals if arrival.placed != Placed.IDENTICAL}
        for name in {source.original.name for source in unused} - kept:
            files.discard_on_commit(name)
    results = FileResult.objects.bulk_create(_result(upload, file) for file in read)
    upload.counts = Counter(upload.counts) + Counter(result.outcome for result in results)
    upload.messages_total += sum(bool(result.message) for result in results)
    shown = upload.highlights + [{name: getattr(result, name) for name in FileResult.VALUES} for result in results]
    shown.sort(key=lambda file: (Outcome.values.index(file["outcome"]), not file["message"]))
    upload.highlights, upload.is_reading_alone = shown[:MAX_HIGHLIGHTS], False
    if upload.files_done == upload.files_total:
        gave_any = upload.counts[Outcome.IMPORTED] or upload.counts[Outcome.DUPLICATE]
        for name in ("listing", "inner_zips", *["file"] * bool(gave_any)):
            files.discard_on_commit(getattr(upload, name).name)
            setattr(upload, name, "")
    upload.save()


def _result(upload: Upload, file: ReadFile) -> FileResult:
    outcome, *said = file.finish() if file.finish else _outcome(upload, file)
    messages = filter(None, [*map(str, file.errors), *said])
    return FileResult(
        upload=upload,
        name=file_label(file.name),
        outcome=outcome,
        message=printable(" ".join(list(dict.fromkeys(messages))[:10])),
        ride_ids=list(dict.fromkeys(arrival.source.ride.pk for arrival in file.arrivals)),
    )


def _outcome(upload: Upload, file: ReadFile) -> tuple[Outcome, *tuple[str, ...]]:
    if not file.arrivals:
        return (Outcome.NOT_AN_ACTIVITY if isinstance(file.errors[0], NotAnActivityError) else Outcome.FAILED,)
    messages = []
    for arrival in file.arrivals:
        ride = arrival.source.ride
        if arrival.placed in DUPLICATE_MESSAGES:
            start = f"{ride.start_time.astimezone(upload.athlete.zone):%Y-%m-%d %H:%M}"
            messages.append(DUPLICATE_MESSAGES[arrival.placed].format(start))
        if arrival.placed in (Placed.NEW, Placed.RICHER):
            messages += ride.warnings
    is_new = any(arrival.placed == Placed.NEW for arrival in file.arrivals)
    return Outcome.IMPORTED if is_new else Outcome.DUPLICATE, *messages
