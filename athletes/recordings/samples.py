"""Raw and clean sensor data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

# A reading outside its range is a sensor fault, and counts as missing.
RIDE_CHANNELS = {
    "heart_rate_bpm": (30, 235),
    "power_w": (0, 2500),
    "cadence_rpm": (0, 250),
    "speed_m_s": (0, 45),
    "distance_m": (0, 3e6),
    "altitude_m": (-500, 9000),
    "temperature_c": (-50, 70),
    "breaths_per_min": (2, 120),
}
GAS_CHANNELS = {
    "vo2_ml_min": (30, 10_000),
    "vco2_ml_min": (30, 12_000),
    "ventilation_l_min": (1, 350),
    "end_tidal_o2_mmhg": (30, 160),
    "end_tidal_co2_mmhg": (10, 80),
}
POSITION_CHANNELS = {"latitude_deg": (-90, 90), "longitude_deg": (-180, 180)}
CHANNELS = RIDE_CHANNELS | POSITION_CHANNELS | GAS_CHANNELS

# However seldom a device records and whatever its timer says, a longer gap is a pause or a clock jump.
LONGEST_GAP_S = 600
# Heart rate and VO2 have settled by then, so models see no more of a pause than this.
MODELLED_PAUSE_S = 600
# A file is recognised by this much of its beginning.
HEAD_BYTES = 16_384
PARTIAL_NOTE = "The file is cut off or damaged; what was readable has been kept."


class UnreadableError(ValueError):
    """The input cannot be used; the message tells its owner why."""


class NotAnActivityError(UnreadableError):
    """A sound file that holds something else, such as a course or device settings."""


@dataclass
class Recording:
    """One activity as a device wrote it: irregular, with repeats, gaps and faults."""

    time_s: Floats
    channels: Mapping[str, Floats]
    start: datetime | None = None
    sport: str | None = None
    # Rows of (stopped, restarted) on the scale of time_s; None where the file has no timer events.
    timer_stops_s: Floats | None = None
    lap_starts_s: Floats = field(default_factory=lambda: np.empty(0))
    title: str = ""
    indoor: bool | None = None
    power_meter: str = ""
    # The file's own total, for samples that give no distance
    stated_distance_m: float | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Samples:
    """One entry per recorded second. `time_s` jumps over pauses, NaN is a dropout and 0 W is coasting."""

    time_s: Integers
    channels: Mapping[str, Floats]
    # How many seconds of heart rate and of power held impossible readings; known only right after cleaning
    masked_s: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.time_s)

    def __contains__(self, channel: str) -> bool:
        return channel in self.channels

    def __getitem__(self, channel: str) -> Floats:
        return self.channels[channel] if channel in self else np.full(len(self), np.nan)

    def without(self, *names: str) -> "Samples":
        return Samples(self.time_s, {name: values for name, values in self.channels.items() if name not in names})

    def part(self, rows: slice) -> "Samples":
        return Samples(self.time_s[rows], {name: values[rows] for name, values in self.channels.items()})

    @cached_property
    def timeline_index(self) -> Integers:
        """Where each sample lies on an even 1 Hz timeline that keeps the first minutes of each pause."""
        return np.cumsum(np.minimum(np.diff(self.time_s, prepend=self.time_s[0]), MODELLED_PAUSE_S))

    def on_timeline(self, channel: str, paused: float = np.nan) -> Floats:
        values = np.full(self.timeline_index[-1] + 1, paused, dtype=np.float64)
        values[self.timeline_index] = self[channel]
        return values
