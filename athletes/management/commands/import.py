import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.management import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from athletes.models import Athlete, FileResult, Outcome, Upload
from athletes.recordings.archives import MAX_FILES, is_hidden, too_many_files
from athletes.uploads import bundled, create_upload, file_label
from pulseline.database import prepare_database
from pulseline.jobs.models import UNFINISHED, Status
from pulseline.jobs.running import run_here
from pulseline.teams.scoping import all_teams, team_scope


class Command(BaseCommand):
    help = "Import a folder, an archive or a ride file for one athlete. The server need not be running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--athlete", required=True, help="the name, or the id in the address of the athlete's page")
        parser.add_argument("--sport", default="", help="for files that name none; cycling by default")
        parser.add_argument("--start-time", type=datetime.fromisoformat, help="for files without a date, in local time")

    def handle(self, *, path: Path, sport: str, start_time: datetime | None, **options: Any) -> None:
        prepare_database()
        athlete = _find_athlete(options["athlete"])
        start_time = start_time and start_time.replace(tzinfo=start_time.tzinfo or athlete.zone)
        with team_scope(athlete.team_id):
            try:
                with self._bundled_folder(path) if path.is_dir() else File(path.open("rb"), path.name) as file:
                    upload = create_upload(athlete, [file], sport=sport, start_time=start_time)
            except OSError as error:
                raise CommandError(f"{error.filename or path}: {error.strerror}.") from error
            except ValidationError as error:
                raise CommandError(" ".join(error.messages)) from error
            try:
                self._report(self._work_through(upload), list_all=options["verbosity"] > 1)
            except KeyboardInterrupt:
                raise CommandError(
                    "Interrupted. The server will import the rest, unless you delete the upload."
                ) from None

    def _bundled_folder(self, folder: Path) -> Any:
        shown = (path for path in folder.rglob("*") if not any(map(is_hidden, path.relative_to(folder).parts)))
        paths = sorted(filter(Path.is_file, shown))
        if not 0 < len(paths) <= MAX_FILES:
            raise CommandError(str(too_many_files()) if paths else f"There are no files in {folder}.")
        return bundled(file_label(folder.resolve().name), self._opened(folder, paths))

    def _opened(self, folder: Path, paths: Sequence[Path]) -> Iterator[tuple[str, IO[bytes]]]:
        for path in tqdm(paths, "Copying", unit=" files", disable=None):
            try:
                file = path.open("rb")
            except OSError as error:
                tqdm.write(f"Failed: {file_label(path)}: {error.strerror}.", self.stdout)
                continue
            with file:
                yield file_label(path.relative_to(folder).as_posix()), file

    def _work_through(self, upload: Upload) -> Upload:
        with tqdm(desc="Importing", unit=" files", disable=None) as bar:
            while upload.job.status in UNFINISHED:
                time.sleep(0.2 if upload.job.status == Status.RUNNING else 0)
                run_here(upload.job)
                if (found := Upload.objects.select_related("job").filter(pk=upload.pk).first()) is None:
                    raise CommandError("The upload was deleted.")
                upload, bar.total = found, found.files_total
                bar.update(upload.files_done - bar.n)
        return upload

    def _report(self, upload: Upload, *, list_all: bool) -> None:
        results = FileResult.objects.filter(upload=upload)
        if not (list_all or upload.files_total == 1):
            results = results.filter(outcome__in=[Outcome.FAILED, Outcome.IMPORTED]).exclude(message="")
        for result in results.iterator():
            self.stdout.write(f"{result.get_outcome_display()}: {result.name}: {result.message}".removesuffix(": "))
        self.stdout.write(", ".join(f"{count:,} {outcome.label.lower()}" for outcome, count in upload.tally.items()))
        if upload.job.error:
            raise CommandError(upload.job.error)
        self.stdout.write("Fitness, drift and the models follow while the server runs.")


def _find_athlete(wanted: str) -> Athlete:
    with all_teams():
        athletes = Athlete.objects.select_related("team")
        found = list(athletes.filter(pk=wanted) if wanted.isdecimal() else athletes.filter(name__iexact=wanted))
        if len(found) == 1:
            return found[0]
        choices = "".join(f"\n  {one.pk}: {file_label(one)} ({file_label(one.team)})" for one in found or athletes[:30])
    problem = "Several athletes have that name" if found else f"There is no athlete {wanted}"
    raise CommandError(f"{problem}. Give one of these ids:{choices}" if choices else f"{problem}. Add one first.")
