"""What a FIT activity's messages mean: its legs, channels, laps and timer stops."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

from athletes.recordings.fit_messages import FitMessages
from athletes.recordings.samples import PARTIAL_NOTE, Floats, NotAnActivityError, Recording, UnreadableError

FIT_EPOCH = datetime(1989, 12, 31, tzinfo=UTC)
# Smaller timestamps count from power-on, and give no date.
FIRST_DATED_STAMP_S = 0x10000000
MAX_LEGS = 100
RECORD_FIELDS = {
    "heart_rate_bpm": ["heart_rate"],
    "power_w": ["power"],
    "cadence_rpm": ["cadence"],
    "speed_m_s": ["enhanced_speed", "speed"],
    "distance_m": ["distance"],
    "altitude_m": ["enhanced_altitude", "altitude"],
    "temperature_c": ["temperature"],
}
POSITION_FIELDS = {"latitude_deg": "position_lat", "longitude_deg": "position_long"}
SEMICIRCLE_DEG = 180 / 2**31
INDOOR_SUB_SPORTS = ("treadmill", "spin", "lap_swimming", "virtual_activity")
# Often filed under "fitness equipment"
SPORTS_ON_EQUIPMENT = {
    "indoor_cycling": "cycling",
    "spin": "cycling",
    "treadmill": "running",
    "indoor_rowing": "rowing",
}
# Their positions are in a virtual world, and their older files name no sub-sport.
INDOOR_MAKERS = ("zwift", "tacx", "trainer_road", "the_sufferfest", "bkool", "virtualtraining")
MAX_STRAP_BEATS = 1_000_000
# Device types of a bike's meter, a trainer and a foot pod. Bluetooth has numbers of its own.
POWER_DEVICES = {"antplus": (11, 17, 124), "bluetooth_low_energy": (2, 7, 6)}


class Leg(NamedTuple):
    sport: str | None
    sub_sport: str | None
    distance_m: float
    from_s: float = -np.inf
    until_s: float = np.inf


def read_fit(content: bytes) -> list[Recording]:
    """One recording per leg, transitions left out."""
    fit = FitMessages(content)
    file_type = next(iter(fit.names("file_id", "type")), None)
    if file_type not in ("activity", None):
        raise NotAnActivityError(
            f"This is a FIT {file_type.removesuffix('_a').removesuffix('_b').replace('_', ' ')} file, not an activity."
        )
    stamps_s = fit.timestamps("record")
    if np.isnan(stamps_s).all():
        if fit.whole:
            raise NotAnActivityError("This FIT file holds no recorded samples.")
        raise UnreadableError("This FIT file is cut off or damaged before its first sample.")

    dated = np.nanmedian(stamps_s) >= FIRST_DATED_STAMP_S
    usable = stamps_s >= (FIRST_DATED_STAMP_S if dated else 0)
    channels, stops_s, recordings = record_channels(fit, stamps_s), _timer_stops_s(fit), []
    laps_s, maker = fit.numbers("lap", "start_time"), next(iter(fit.names("file_id", "manufacturer")), None)
    is_still = not any(np.nan_to_num(channels[name]).any() for name in ("latitude_deg", "distance_m", "speed_m_s"))
    for leg in _legs(fit):
        rows = usable & (stamps_s >= leg.from_s) & (stamps_s < leg.until_s)
        if leg.sport != "transition" and rows.any():
            first_s, sport = stamps_s[rows].min(), SPORTS_ON_EQUIPMENT.get(leg.sub_sport or "", leg.sport)
            recordings.append(
                Recording(
                    time_s=stamps_s[rows] - first_s,
                    channels={name: values[rows] for name, values in channels.items()},
                    start=FIT_EPOCH + timedelta(seconds=min(first_s, 2**32)) if dated else None,
                    sport=sport,
                    timer_stops_s=None if stops_s is None else stops_s - first_s,
                    lap_starts_s=laps_s - first_s,
                    indoor=_is_indoor(leg, maker, is_still),
                    power_meter=_power_meter(fit, sport) if (channels["power_w"][rows] > 0).any() else "",
                    stated_distance_m=leg.distance_m if leg.distance_m > 0 else None,
                    notes=[] if fit.whole else [PARTIAL_NOTE],
                )
            )
    if not recordings:
        raise NotAnActivityError("This FIT file holds only a transition.")
    return recordings


def _legs(fit: FitMessages) -> list[Leg]:
    starts_s, distances_m = fit.numbers("session", "start_time"), fit.numbers("session", "total_distance")
    if len(starts_s) > MAX_LEGS:
        raise UnreadableError(f"This FIT file has more than the limit of {MAX_LEGS} legs.")
    sports, sub_sports = _named(fit, "session", "sport"), _named(fit, "session", "sub_sport")
    if len(starts_s) < 2 or np.isnan(starts_s).any():
        sport = next(filter(None, sports + _named(fit, "sport", "sport")), None)
        sub_sport = next(filter(None, sub_sports + _named(fit, "sport", "sub_sport")), None)
        return [Leg(sport, sub_sport, float(distances_m.sum()))]
    order = np.argsort(starts_s)
    edges_s = [-np.inf, *starts_s[order][1:], np.inf]
    return [
        Leg(sports[index], sub_sports[index], float(distances_m[index]), edges_s[leg], edges_s[leg + 1])
        for leg, index in enumerate(order)
    ]


def _named(fit: FitMessages, message: str, name: str) -> list[str | None]:
    return [None if label in ("generic", "all") else label for label in fit.names(message, name)]


def _is_indoor(leg: Leg, maker: str | None, is_still: bool) -> bool | None:
    is_named = (leg.sub_sport or "").startswith("indoor") or leg.sub_sport in INDOOR_SUB_SPORTS
    return is_named or maker in INDOOR_MAKERS or (is_still and leg.sport == "cycling") or None


def _power_meter(fit: FitMessages, sport: str | None) -> str:
    """Its maker and number, from the fullest of the entries that a device repeats as it learns more."""
    types, serials, radio_ids = (
        fit.numbers("device_info", name) for name in ("device_type", "serial_number", "ant_device_number")
    )
    numbers = np.nan_to_num(_first_present(serials, radio_ids)).astype(int).tolist()
    radios, makers = fit.names("device_info", "source_type"), fit.names("device_info", "manufacturer")
    labels: list[list[str]] = [[], [], []]
    for kind, radio, maker, number in zip(types.tolist(), radios, makers, numbers, strict=True):
        if kind in (kinds := POWER_DEVICES.get(radio or "antplus", ())):
            labels[kinds.index(kind)].append(f"{(maker or '').replace('_', ' ').title()} {number or ''}".strip())
    # A foot pod also shows up as a bike's meter, and stays connected through a triathlon.
    meters, trainers, pods = labels
    own = pods or meters if sport == "running" else [one for one in meters if one and one not in pods] or trainers
    return max(own, key=len, default="")


def record_channels(fit: FitMessages, stamps_s: Floats) -> dict[str, Floats]:
    channels = {
        name: _first_present(*(fit.numbers("record", source) for source in sources))
        for name, sources in RECORD_FIELDS.items()
    }
    channels |= {name: fit.numbers("record", source) * SEMICIRCLE_DEG for name, source in POSITION_FIELDS.items()}
    if not (channels["power_w"] > 0).any() and (power_w := _developer_power_w(fit)) is not None:
        channels["power_w"] = power_w
    if fit.has("record", "compressed_speed_distance") and np.isnan(channels["distance_m"]).all():
        channels |= _compressed_speed_and_distance(fit)
    if fit.has("hr", "filtered_bpm"):
        channels["heart_rate_bpm"] = _first_present(_strap_heart_rate_bpm(fit, stamps_s), channels["heart_rate_bpm"])
    return channels


def _first_present(first: Floats, second: Floats | None = None) -> Floats:
    return first if second is None else np.where(np.isnan(first), second, first)


def _developer_power_w(fit: FitMessages) -> Floats | None:
    described = zip(
        fit.byte_strings("field_description", "field_name"),
        *(
            np.nan_to_num(fit.numbers("field_description", name)).tolist()
            for name in ("developer_data_index", "field_definition_number", "fit_base_type_id", "scale")
        ),
        strict=True,
    )
    for name, developer, number, base_type, scale in described:
        if name.split(b"\0")[0].lower() == b"power":
            return fit.raw_numbers("record", (int(developer), int(number)), int(base_type)) / (scale or 1)
    return None


def _compressed_speed_and_distance(fit: FitMessages) -> dict[str, Floats]:
    """Twelve bits of speed in cm/s, and twelve of a distance counter in sixteenths of a metre that rolls over."""
    fields = fit.byte_strings("record", "compressed_speed_distance")
    packed = np.array([int.from_bytes(value, "little") if len(value) == 3 else 0xFFFFFF for value in fields])
    present = packed != 0xFFFFFF
    speed_m_s, distance_m = np.full((2, len(packed)), np.nan)
    speed_m_s[present] = (packed[present] & 0xFFF) / 100
    distance_m[present] = np.cumsum(np.diff(packed[present] >> 12, prepend=0) % 4096) / 16
    return {"speed_m_s": speed_m_s, "distance_m": distance_m} if present.any() else {}


def _strap_heart_rate_bpm(fit: FitMessages, stamps_s: Floats) -> Floats:
    """Beats that a strap stored under water. Their clock ticks 1,024 times a second and is set by dated messages."""
    if fit.total_bytes("hr", "filtered_bpm") > MAX_STRAP_BEATS:
        raise UnreadableError(f"This FIT file has more than the limit of {MAX_STRAP_BEATS:,} stored heartbeats.")
    beats_s, rates_bpm, clock_offset_s, ticks = [], [], np.nan, 0
    messages = zip(
        fit.timestamps("hr") + np.nan_to_num(fit.numbers("hr", "fractional_timestamp")),
        fit.numbers("hr", "event_timestamp"),
        fit.byte_strings("hr", "event_timestamp_12"),
        fit.byte_strings("hr", "filtered_bpm"),
        strict=True,
    )
    for stamp_s, clock_s, packed, rates in messages:
        if np.isfinite(stamp_s + clock_s):
            clock_offset_s, ticks = stamp_s - clock_s, round(clock_s * 1024)
        counters = int.from_bytes(packed, "little")
        for index, rate_bpm in enumerate(rates[: len(packed) * 8 // 12]):
            ticks += ((counters >> 12 * index & 0xFFF) - ticks) % 4096
            if 0 < rate_bpm < 255 and np.isfinite(clock_offset_s):
                beats_s.append(clock_offset_s + ticks / 1024)
                rates_bpm.append(rate_bpm)
    if not beats_s:
        return np.full(len(stamps_s), np.nan)
    order = np.argsort(beats_s)
    times_s = np.array(beats_s)[order]
    nearest = np.minimum(np.searchsorted(times_s, stamps_s), len(times_s) - 1)
    return np.where(np.abs(times_s[nearest] - stamps_s) < 5, np.array(rates_bpm)[order][nearest], np.nan)


def _timer_stops_s(fit: FitMessages) -> Floats | None:
    """None unless the timer was both stopped and restarted: many apps write only a first start and a last stop."""
    events = zip(fit.timestamps("event"), fit.names("event", "event"), fit.names("event", "event_type"), strict=True)
    stops_s, stopped_s = [], None
    for stamp_s, event, change in events:
        if event != "timer" or change is None or np.isnan(stamp_s):
            continue
        if change.startswith("stop") and stopped_s is None:
            stopped_s = stamp_s
        elif change == "start" and stopped_s is not None:
            stops_s.append((stopped_s, stamp_s))
            stopped_s = None
    return np.array(stops_s) if stops_s else None
