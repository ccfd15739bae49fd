"""Writing an athlete's export. It is sent as it is made, so no copy stays on the server."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import orjson
from django.http import StreamingHttpResponse
from django.utils.text import slugify

from athletes import services
from athletes.duplicates import overlapping_ride_ids
from athletes.models import Athlete, Source
from coaching.feedback import comments
from coaching.transfer import records
from pulseline import files
from pulseline.api.export import dump_csv
from pulseline.teams import audit
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Action

Row = dict[str, Any]
# For readers; an import works them out again.
RIDE_FIGURES = ("timer_s", "distance_m", "mean_hr_bpm", "max_hr_bpm", "mean_power_w", "weighted_power_w", "work_kj")
NOT_IN_TABLES = ("sources", "altitudes_m")


def export(actor: Actor, athlete: Athlete) -> StreamingHttpResponse:
    require(actor.writes)
    with team_transaction():
        services.reload(athlete)
        audit.record(actor, Action.EXPORTED, athlete_ids=[athlete.pk])
    contents, name = Contents(athlete), f"pulseline-{slugify(athlete.name) or 'athlete'}-{athlete.local_date()}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return StreamingHttpResponse(_zipped(contents.entries()), content_type="application/zip", headers=headers)


class Contents:
    """Reads every row at once, since the files are sent after the request's scope has ended."""

    def __init__(self, athlete: Athlete) -> None:
        self.athlete = athlete
        # The name in the zip, by that in the storage
        self.originals: dict[str, str] = {}
        self.ride_links = records.links(records.ManualRideRecord, athlete)
        special = {
            "rides": self._rides,
            "lab_tests": self._lab_tests,
            "plans": self._plans,
            "planned_rides": self._planned_rides,
            "comments": self._comments,
        }
        self.tables = {
            name: list(special[name]() if name in special else self._values(record))
            for name, record in records.TABLES.items()
        }

    def entries(self) -> Iterator[tuple[str, bytes]]:
        filled = {f"tables/{name}.csv": rows for name, rows in self.tables.items() if rows}
        manifest = {
            "about": records.ABOUT,
            "format_version": records.FORMAT_VERSION,
            "athlete": {name: getattr(self.athlete, name) for name in records.AthleteRecord.Meta.fields},
            **self.tables,
        }
        yield records.MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2)
        for name, rows in filled.items():
            yield name, dump_csv(rows, [column for column in rows[0] if column not in NOT_IN_TABLES])
        for stored, name in self.originals.items():
            yield name, files.read(stored)

    def _values(self, record: Any, *more: str) -> Iterator[Row]:
        stored = {field.name for field in record.Meta.model._meta.fields}
        names = [name for name in record.Meta.fields if name in stored]
        return records.rows_of(record, self.athlete).values(*names, *more).iterator()

    def _file(self, stored: str, prefix: str, label: str) -> str:
        """Unique even without its folder, and in letters that every unzipper keeps."""
        plain = re.sub(r"[^\w.-]+", "-", PurePosixPath(label).name, flags=re.ASCII)[-80:]
        return stored and self.originals.setdefault(stored, f"{prefix}-{len(self.originals) + 1}-{plain}")

    def _rides(self) -> Iterator[Row]:
        rides, sources = list(self._values(records.RideRecord, *RIDE_FIGURES, "pk", "samples_name")), defaultdict(list)
        fields = [name for name in records.SourceRecord.Meta.fields if name != "file"]
        for row in Source.objects.filter(athlete=self.athlete).values(*fields, "ride_id", "original", "samples_file"):
            sources[row.pop("ride_id")].append(row)
        apart = overlapping_ride_ids(self.athlete.pk)
        for ride in rides:
            pk, in_use = ride.pop("pk"), ride.pop("samples_name")
            prefix = f"rides/{self.athlete.local_date(ride['start_time'])}"
            if own := sorted(sources[pk], key=lambda source: source.pop("samples_file") != in_use):
                for source in own:
                    source["file"] = self._file(source.pop("original"), prefix, source["original_name"])
                # An import would merge a ride with the one that it has been moved onto.
                own[0]["is_matched"] &= not (pk in apart and len(own) == 1)
                self.ride_links[pk] = own[0]["fingerprint"]
                yield ride | {"file": own[0]["file"], "sources": own}

    def _lab_tests(self) -> Iterator[Row]:
        for row in self._values(records.LabTestRecord, "original", "power_original"):
            row["file"] = self._file(row.pop("original"), f"lab/{row['date']}", row["original_name"])
            row["power_file"] = self._file(row.pop("power_original"), f"lab/{row['date']}", "power")
            yield row

    def _plans(self) -> Iterator[Row]:
        for row in self._values(records.PlanRecord, "altitudes"):
            row["altitudes_m"] = np.frombuffer(row.pop("altitudes"), "<f4").tolist()
            yield row

    def _planned_rides(self) -> Iterator[Row]:
        plan_links = records.links(records.PlanRecord, self.athlete)
        for row in self._values(records.PlannedRideRecord, "plan_id"):
            row["plan_link"] = plan_links.get(row.pop("plan_id"))
            yield row

    def _comments(self) -> Iterator[Row]:
        for comment in comments().filter(athlete=self.athlete).reverse():
            yield {
                "created_at": comment.created_at,
                "author": comment.imported_author or comment.author_name,
                "from_athlete": comment.from_athlete,
                "text": comment.text,
                "ride_link": self.ride_links.get(comment.ride_id or 0),
            }


class Pipe(io.RawIOBase):
    """Holds what has been written until it is taken. It cannot seek, so zipfile never goes back."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, piece: Any) -> int:
        self._pieces.append(bytes(piece))
        return len(piece)

    def take(self) -> bytes:
        taken, self._pieces = b"".join(self._pieces), []
        return taken


def _zipped(entries: Iterator[tuple[str, bytes]]) -> Iterator[bytes]:
    """A failure cuts the download off before the zip's directory, so it never passes for a whole one."""
    with zipfile.ZipFile(pipe := Pipe(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in entries:
            archive.writestr(name, content)
            yield pipe.take()
    yield pipe.take()
