"""From an uploaded file to stored rides. An archive is imported in short turns that resume file by file."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np
from django.core.files import File
from django.core.files.base import ContentFile
from django.utils import timezone

from athletes import services
from athletes.models import Athlete, Ride, Upload
from athletes.recordings.archives import Member, members
from athletes.recordings.columnar import dump_samples
from athletes.recordings.metrics import ride_summary
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import Samples, UnreadableError, clean
from pulseline import files
from pulseline.jobs.events import record_events
from pulseline.jobs.queue import enqueue_once
from pulseline.jobs.running import JobError, Lease
from pulseline.teams.locking import team_transaction

IMPORT_JOB = "import"
TURN_FILES = 60
MAX_REMARKS = 200
CLOCK_JUMP_S = 24 * 3600
# Two devices on one ride start about together; two rides cannot.
SAME_START = timedelta(seconds=60)

logger = logging.getLogger(__name__)


@dataclass
class Candidate:
    ride: Ride
    has_own_clock: bool


@dataclass
class Turn:
    files_read: int = 0
    candidates: list[Candidate] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def create_upload(athlete: Athlete, file: File, *, sport: str = "", start_time: datetime | None = None) -> Upload:
    """`sport` and `start_time` serve any file in the upload that lacks its own."""
    upload = Upload(
        athlete=athlete, name=file_label(file.name), sport=sport.lower() or "cycling", start_time=start_time
    )
    upload.clean_fields(
        exclude=[field.name for field in Upload._meta.fields if field.name not in ("sport", "start_time")]
    )
    with files.new_files(athlete.pk) as store:
        upload.file = store(file)
        with team_transaction():
            services.reload(athlete)
            upload.job = enqueue_once(IMPORT_JOB, athlete_id=athlete.pk)
            upload.save()
    return upload


def file_label(name: str | None) -> str:
    return _printable(name or "")[-255:] or "file"


def _printable(text: str) -> str:
    """PostgreSQL stores no NUL, and a file's name or content may hold one."""
    return "".join(filter(str.isprintable, text))


def import_upload(lease: Lease) -> None:
    upload = Upload.objects.select_related("athlete").get(job=lease.job)
    if not upload.file:
        return
    with upload.file.open() as file, files.new_files(upload.athlete_id) as store:
        try:
            entries = members(file, upload.name)
        except UnreadableError as error:
            raise JobError(str(error)) from error
        # After a crash, go one file at a time, so that the files before the culprit are kept.
        size = 1 if lease.job.attempts > 1 else TURN_FILES
        first = upload.files_done if upload.files_done < len(entries) else 0
        if first == 0:
            upload.remarks, upload.remarks_total = [], 0
        turn = _read_turn(upload, lease.one_turn(entries[first : first + size]), store)
        upload.files_total, upload.files_done = len(entries), first + turn.files_read
        with lease.commit():
            _save_turn(upload, turn)
    if upload.files_done < len(entries):
        lease.continue_later()
    elif upload.file:
        raise JobError("No ride was imported.")


def _read_turn(upload: Upload, entries: Iterable[Member], store: Callable[[File], str]) -> Turn:
    turn = Turn()
    for entry in entries:
        name = file_label(entry.name)
        try:
            content = entry.read()
            read = list(_read_file(upload, name, content))
        except UnreadableError as error:
            turn.remarks.append(f"{name}: {error}")
        except (ValueError, ArithmeticError, LookupError):
            logger.exception("A file of upload %s broke the reader.", upload.pk)
            turn.remarks.append(f"{name}: The file could not be read; the server's log has the details.")
        else:
            for candidate, samples in read:
                candidate.ride.original = store(ContentFile(content))
                candidate.ride.samples_file = store(ContentFile(samples))
                turn.candidates.append(candidate)
        turn.files_read += 1
    return turn


def _read_file(upload: Upload, name: str, content: bytes) -> Iterator[tuple[Candidate, bytes]]:
    for leg, recording in enumerate(read_rides(content, upload.athlete.zone)):
        start_time = recording.start or upload.start_time
        if start_time is None:
            raise UnreadableError("The file has no date. Upload it again and give its start time.")
        samples = clean(recording)
        if not samples.channels:
            raise UnreadableError("The file has times but no plausible sensor readings.")
        # The same undated file can be a workout that was ridden again on another day.
        identity = f"{leg} {'' if recording.start else start_time.timestamp()}"
        ride = Ride(
            athlete=upload.athlete,
            upload=upload,
            original_name=name,
            fingerprint=hashlib.sha256(content + identity.encode()).hexdigest(),
            sport=recording.sport or upload.sport,
            start_time=start_time,
            warnings=recording.notes + _clock_warnings(start_time, samples),
            **ride_summary(samples),
        )
        yield Candidate(ride, has_own_clock=recording.start is not None), dump_samples(samples)


def _clock_warnings(start_time: datetime, samples: Samples) -> list[str]:
    if start_time > timezone.now() + timedelta(days=1):
        return ["The ride is dated in the future. Edit its start time."]
    if np.diff(samples.time_s).max(initial=0) > CLOCK_JUMP_S:
        return ["The clock jumps by more than a day during the ride. Check its start time."]
    return []


def _save_turn(upload: Upload, turn: Turn) -> None:
    known, new = _known_rides(upload, [candidate.ride for candidate in turn.candidates]), []
    for candidate in turn.candidates:
        ride = candidate.ride
        if twin := next((other for other in known if _is_same_ride(candidate, other)), None):
            upload.duplicates += 1
            start = f"{twin.start_time.astimezone(upload.athlete.zone):%Y-%m-%d %H:%M}"
            turn.remarks.append(f"{ride.original_name}: Skipped as a duplicate of the ride of {start}.")
            files.discard_on_commit(ride.original.name)
            files.discard_on_commit(ride.samples_file.name)
        else:
            known.append(ride)
            new.append(ride)
            turn.remarks += [f"{ride.original_name}: {warning}" for warning in ride.warnings]
    Ride.objects.bulk_create(new)
    record_events("ride.saved", athlete_id=upload.athlete_id, object_ids=[ride.pk for ride in new])
    upload.remarks = [*upload.remarks, *map(_printable, turn.remarks)][:MAX_REMARKS]
    upload.remarks_total += len(turn.remarks)
    if upload.files_done == upload.files_total and (upload.duplicates or upload.rides.exists()):
        files.discard_on_commit(upload.file.name)
        upload.file = ""
    upload.save()


def _known_rides(upload: Upload, rides: list[Ride]) -> list[Ride]:
    stored = Ride.objects.filter(athlete=upload.athlete).only("fingerprint", "start_time", "timer_s").order_by()
    alike = stored.filter(fingerprint__in=[ride.fingerprint for ride in rides])
    for ride in rides:
        alike |= stored.filter(start_time__range=(ride.start_time - SAME_START, ride.start_time + SAME_START))
    return list(alike)


def _is_same_ride(candidate: Candidate, other: Ride) -> bool:
    ride = candidate.ride
    together = candidate.has_own_clock and abs(ride.start_time - other.start_time) <= SAME_START
    # A false start of a few seconds must not keep out the ride that followed it.
    as_long = min(ride.timer_s, other.timer_s) > 0.8 * max(ride.timer_s, other.timer_s)
    return ride.fingerprint == other.fingerprint or (together and as_long)
