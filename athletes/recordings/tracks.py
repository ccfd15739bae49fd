"""TCX and GPX. Elements are matched by local name, since every app has its own prefixes.

The document is parsed a piece at a time and pruned as it goes, so memory follows the samples and not the markup.
"""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from athletes.recordings.clock import epoch_seconds, start_at
from athletes.recordings.samples import PARTIAL_NOTE, Floats, NotAnActivityError, Recording, UnreadableError
from athletes.recordings.sports import is_indoor, sport_of
from athletes.recordings.table import MAX_ROWS

PIECE_BYTES = 2**18
MAX_ACTIVITIES = 1000
# 72 hours of the wordiest TCX have 7 million tags.
MAX_TAGS, MAX_DETAILS, MAX_SENSOR_NAMES = 12_000_000, 100_000, 100
TOO_MUCH_MARKUP = "The file has far more markup than any ride."
BEGINNING = re.compile(rb"\s*<.*?(\bTrainingCenterDatabase\b|\bgpx\b|!ENTITY)", re.DOTALL)
ROOTS = ("TrainingCenterDatabase", "gpx")
POINTS = ("Trackpoint", "trkpt", "rtept")
ACTIVITIES, ROUTES = ("Activity", "trk"), ("Course", "rte")
# Parts of an activity that are read as they close
DETAILS = ("Lap", "name", "Name", "type")
TITLED = ("trk", "rte", "Course")
POINT_ELEMENTS = {
    "time": ("time",),
    # TCX wraps it: HeartRateBpm/Value
    "heart_rate_bpm": ("value", "hr", "heartrate"),
    "power_w": ("watts", "power", "powerinwatts"),
    "cadence_rpm": ("cadence", "runcadence", "cad"),
    "speed_m_s": ("speed",),
    "distance_m": ("distancemeters", "distance"),
    "altitude_m": ("altitudemeters", "ele"),
    "temperature_c": ("atemp", "temp", "temperature"),
    "latitude_deg": ("latitudedegrees", "lat"),
    "longitude_deg": ("longitudedegrees", "lon"),
}
CHANNEL_OF = {element: channel for channel, elements in POINT_ELEMENTS.items() for element in elements}
# As apps leave it in a title. Within CDATA it is right as it is.
BARE_AMPERSAND = re.compile(rb"&(?!(?:#\w{1,8}|amp|lt|gt|quot|apos);|[^<\]]{0,300}\]\]>)")
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


@dataclass
class Track:
    """An activity as far as it has been parsed. Points wait as text, and become columns a batch at a time."""

    is_route: bool = False
    label: str = ""
    title: str = ""
    lap_starts: list[str] = field(default_factory=list)
    waiting: list[dict[Any, str | None]] = field(default_factory=list)
    times: list[pa.Array] = field(default_factory=list)
    batches: list[dict[str, Floats]] = field(default_factory=list)
    unreadable_numbers: int = 0

    def convert_waiting(self) -> None:
        texts: dict[str, list[pa.Array]] = defaultdict(list)
        tags = [tag for tag in set[Any]().union(*self.waiting) if _local_name(tag).lower() in CHANNEL_OF]
        if len(tags) > MAX_SENSOR_NAMES:
            raise UnreadableError(TOO_MUCH_MARKUP)
        for tag in sorted(tags):
            cells = pc.utf8_trim_whitespace(pa.array([point.get(tag) for point in self.waiting], pa.string()))
            texts[CHANNEL_OF[_local_name(tag).lower()]].append(pc.if_else(pc.equal(cells, ""), None, cells))
        if self.waiting:
            self.times.append(pc.coalesce(*texts.pop("time", [pa.nulls(len(self.waiting), pa.string())])))
            self.batches.append({channel: self._numbers(pc.coalesce(*cells)) for channel, cells in texts.items()})
        self.waiting = []

    def _numbers(self, cells: pa.Array) -> Floats:
        try:
            numbers = pc.cast(cells, pa.float64())
        except pa.ArrowInvalid:
            # Some apps write their locale's decimal comma.
            plain = pc.replace_substring(cells, ",", ".")
            numbers = pc.cast(pc.if_else(pc.match_substring_regex(plain, NUMBER), plain, None), pa.float64())
            self.unreadable_numbers += numbers.null_count - cells.null_count
        return numbers.to_numpy(zero_copy_only=False)

    def channels(self) -> dict[str, Floats]:
        pairs = list(zip(self.batches, self.times, strict=True))
        return {
            name: np.concatenate([batch.get(name, np.full(len(own), np.nan)) for batch, own in pairs])
            for name in POINT_ELEMENTS
            if any(name in batch for batch in self.batches)
        }

    def recording(self, zone: tzinfo) -> Recording | None:
        times = pa.concat_arrays(self.times or [pa.array([], pa.string())])
        time_s = epoch_seconds(times, zone, _refuse_time, tolerated=len(times) // 20)
        if np.isnan(time_s).all():
            return None
        first_s = float(np.nanmin(time_s))
        unreadable = f"Readings that are not numbers were left out: {self.unreadable_numbers:,}."
        return Recording(
            time_s - first_s,
            self.channels(),
            start_at(first_s),
            sport_of(self.label),
            lap_starts_s=_lap_starts_s(self.lap_starts, zone) - first_s,
            title=self.title,
            indoor=is_indoor(self.label),
            notes=[unreadable] if self.unreadable_numbers else [],
        )


def is_track_xml(head: bytes) -> bool:
    return BEGINNING.match(head.removeprefix(codecs.BOM_UTF8)) is not None


def read_track_xml(content: bytes, zone: tzinfo) -> list[Recording]:
    """One recording per activity or track."""
    document = Document(content)
    tracks = [track for track in document.tracks() if not track.is_route]
    # GPX times are UTC by definition.
    recordings = [found for track in tracks if (found := track.recording(UTC if document.is_gpx else zone))]
    if not recordings and document.damage:
        raise UnreadableError(f"The XML is cut off or damaged before its first sample: {document.damage}")
    if not recordings and document.points:
        raise NotAnActivityError("This is a course or a planned route, not an activity.")
    if not recordings:
        raise NotAnActivityError("This file holds no recorded points. For an indoor ride, export it as FIT instead.")
    if document.damage:
        recordings[-1].notes.append(PARTIAL_NOTE)
    return recordings


class Document:
    def __init__(self, content: bytes) -> None:
        if b"<!ENTITY" in content:
            raise UnreadableError("The file defines XML entities, which no ride needs. It is refused for safety.")
        if content.count(b"<") > MAX_TAGS:
            raise UnreadableError(TOO_MUCH_MARKUP)
        self._content = BARE_AMPERSAND.sub(b"&amp;", content, count=1000)
        self.points = 0
        self.is_gpx = False
        # The parser's complaint, if it could not read to the end
        self.damage = ""

    def tracks(self) -> Iterator[Track]:
        track, count, details, point_details = None, 0, 0, 0
        for event, element in self._events():
            name = _local_name(element.tag)
            if name in POINTS:
                if event == "end":
                    self.points += 1
                    if track:
                        track.waiting.append({part.tag: part.text for part in element.iter()} | dict(element.items()))
            elif event == "piece":
                if self.points > MAX_ROWS:
                    raise UnreadableError(f"The file has more than the limit of {MAX_ROWS:,} points.")
                if track:
                    track.convert_waiting()
            elif name in ACTIVITIES + ROUTES and event == "start":
                if (count := count + 1) > MAX_ACTIVITIES:
                    raise UnreadableError(f"The file has more than the limit of {MAX_ACTIVITIES:,} activities.")
                track, self.is_gpx = Track(name in ROUTES, element.get("Sport", "")), name in ("trk", "rte")
            elif track and event == "end" and name in ACTIVITIES + ROUTES:
                track.convert_waiting()
                yield track
                track = None
            elif track and name != "Lap" and _local_name(getattr(element.getparent(), "tag", "")) in POINTS:
                # Some apps name every point.
                if (point_details := point_details + 1) > MAX_DETAILS + 4 * self.points:
                    raise UnreadableError(TOO_MUCH_MARKUP)
            elif track and (details := details + 1) > MAX_DETAILS:
                raise UnreadableError(TOO_MUCH_MARKUP)
            elif track:
                _note_detail(track, event, name, element)
        if track:
            yield track

    def _events(self) -> Iterator[tuple[str, Any]]:
        """Elements as they open and close, and after each piece a ("piece", root)."""
        tags = [f"{{*}}{name}" for name in (*POINTS, *ACTIVITIES, *ROUTES, *DETAILS, *ROOTS)]
        options: Any = {
            "resolve_entities": False,
            "remove_blank_text": True,
            "remove_comments": True,
            "remove_pis": True,
        }
        parser: Any = etree.XMLPullParser(("start", "end"), tag=tags, collect_ids=False, **options)
        root, is_closed = None, False
        # The parser is never closed, since it would then pass off a half-written number as a whole one.
        for at in range(self._content.index(b"<"), len(self._content), PIECE_BYTES):
            try:
                parser.feed(self._content[at : at + PIECE_BYTES])
            except etree.XMLSyntaxError as error:
                self.damage = f"{error.msg}."
            for event, element in parser.read_events():
                if root is None:
                    root = element.getroottree().getroot()
                elif element is root:
                    is_closed = event == "end"
                yield event, element
            if root is not None and _local_name(root.tag) in ROOTS:
                yield "piece", root
                _prune(root)
            elif root is not None or not self.damage:
                raise NotAnActivityError("This XML file is neither TCX nor GPX.")
            if self.damage:
                return
        self.damage = "" if is_closed else "it ends early."


def _prune(element: Any) -> None:
    """Drop all that has closed, except the small beginning of a point that is still open."""
    while len(element) and not (_local_name(element.tag) in POINTS and element.xpath("count(.//*) < 200")):
        del element[:-1]
        element = element[0]


def _note_detail(track: Track, event: str, name: str, element: Any) -> None:
    if name == "Lap" and event == "start":
        track.lap_starts.append(element.get("StartTime", ""))
    elif event == "end" and (parent := element.getparent()) is not None and _local_name(parent.tag) in TITLED:
        setattr(track, "label" if name == "type" else "title", (element.text or "").strip())


def _lap_starts_s(texts: list[str], zone: tzinfo) -> Floats:
    """A ride is worth more than its laps."""
    try:
        return epoch_seconds(
            pa.array([text.strip() or None for text in dict.fromkeys(texts)], pa.string()), zone, _refuse_time
        )
    except UnreadableError:
        return np.empty(0)


def _refuse_time(text: str, problem: str) -> UnreadableError:
    return UnreadableError(f"The time '{text[:40]}' {problem}")


@lru_cache(maxsize=1024)
def _local_name(tag: Any) -> str:
    """An entity reference has a function for its tag."""
    return str(tag).rpartition("}")[2].rpartition(":")[2]
