"""Taking in an upload. `importing` reads it later, in a job."""

import re
import shutil
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from typing import IO, Any

from django.core.files import File
from django.core.files.uploadedfile import TemporaryUploadedFile

from athletes import services
from athletes.models import Athlete, Upload
from pulseline import files
from pulseline.jobs.queue import enqueue_once
from pulseline.teams.locking import team_transaction

IMPORT_JOB = "import"
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def create_upload(
    athlete: Athlete, sent: Sequence[File], *, sport: str = "", start_time: datetime | None = None
) -> Upload:
    """Several files become one upload. `sport` and `start_time` serve any file that lacks its own."""
    upload = Upload(athlete=athlete, sport=sport.lower() or "cycling", start_time=start_time)
    upload.clean_fields(
        exclude=[field.name for field in Upload._meta.fields if field.name not in ("sport", "start_time")]
    )
    named = ((file_label(file.name), file) for file in sent)
    with (
        nullcontext(sent[0]) if len(sent) == 1 else bundled(f"{len(sent)} files", named) as file,
        files.new_files(athlete.pk) as store,
    ):
        upload.name, upload.file = file_label(file.name), store(file)
        with team_transaction():
            services.reload(athlete)
            upload.job = enqueue_once(IMPORT_JOB, athlete_id=athlete.pk)
            upload.save()
            services.record(upload, "saved")
    return upload


@contextmanager
def bundled(name: str, named: Iterable[tuple[str, IO[bytes] | File]]) -> Iterator[File]:
    """The files as one uncompressed zip."""
    with TemporaryUploadedFile(name, None, None, None) as bundle:
        taken = set[str]()
        with zipfile.ZipFile(bundle, "w") as archive:
            for number, (label, file) in enumerate(named):
                taken.add(unique := f"{number}/{label}" if label in taken else label)
                with archive.open(unique, "w", force_zip64=True) as entry:
                    shutil.copyfileobj(file, entry)
        bundle.size = bundle.tell()
        yield bundle


def file_label(name: Any) -> str:
    return printable(str(name or ""))[-255:] or "file"


def printable(text: str) -> str:
    """One line without control characters: PostgreSQL stores no NUL, and a file's name or content may hold one."""
    return CONTROLS.sub("", unicodedata.normalize("NFC", " ".join(text.split())))
