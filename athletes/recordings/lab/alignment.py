"""Giving a cart's samples the power of a protocol or of a ride, which had a clock of its own."""

import numpy as np
from scipy.signal import correlate

from athletes.recordings.cleaning import clean
from athletes.recordings.lab.protocols import Part, planned_w
from athletes.recordings.lab.times import LONGEST_TEST_S
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import Floats, Samples, UnreadableError
from athletes.recordings.signals import bridged, lagged, smoothed

RIDE_SENSORS = ("power_w", "cadence_rpm", "heart_rate_bpm")
OXYGEN_LAG_S = 40
UNLOADED_ML_MIN, COST_ML_MIN_W, USUAL_OFF_ML_MIN = 700, 11, 200
LEAST_CORRELATION = 0.7
# VO2 falls through this share of its peak about this long after the rider has stopped.
FALLEN_SHARE, FALLING_S = 0.9, 8

# A typed protocol, or a ride whose time begins at 0
PowerSource = list[Part] | Samples


def read_power_file(content: bytes) -> Samples:
    """The first ride in it that has power."""
    for ride in map(clean, read_rides(content)):
        if "power_w" in ride:
            return Samples(ride.time_s - ride.time_s[0], {name: ride[name] for name in RIDE_SENSORS if name in ride})
    raise UnreadableError("This ride has no power.")


def with_power(cart: Samples, source: PowerSource, offset_s: int) -> Samples:
    """`offset_s` is when the source began, on the cart's clock. A ride also gives the sensors that the cart lacks."""
    if isinstance(source, Samples):
        sensors = {name: _seconds(source, name, 0 if name == "power_w" else np.nan) for name in source.channels}
    else:
        sensors = {"power_w": planned_w(source, exhausted_s(cart) - offset_s)}
    since_s = cart.time_s - offset_s
    moved = {name: np.interp(since_s, np.arange(len(v)), v, left=np.nan, right=np.nan) for name, v in sensors.items()}
    kept = {name: values for name, values in moved.items() if np.isfinite(values).any()}
    return Samples(cart.time_s, kept | dict(cart.without("power_w").channels))


def best_offset_s(cart: Samples, source: PowerSource) -> int | None:
    """Where VO2 follows the power best, and one heart rate the other; None if VO2 follows it nowhere."""
    vo2_ml_min = bridged(_seconds(cart, "vo2_ml_min"))
    if isinstance(source, Samples):
        power_w = np.nan_to_num(_seconds(source, "power_w"))
    else:
        power_w = planned_w(source)[: 2 * len(vo2_ml_min)]
        vo2_ml_min = vo2_ml_min[: exhausted_s(cart) if any(part.rise_w for part in source) else None]
    margin = len(vo2_ml_min)
    matches, mean_w = _correlations(lagged(np.pad(power_w, margin), OXYGEN_LAG_S), vo2_ml_min)
    # One part of a ramp has the same shape as the next, so only the level of VO2 tells them apart.
    off_ml_min = np.abs(vo2_ml_min.mean() - UNLOADED_ML_MIN - COST_ML_MIN_W * mean_w)
    costs = _misfit(matches) + np.maximum(off_ml_min / USUAL_OFF_ML_MIN - 1, 0) * (not isinstance(source, Samples))
    if isinstance(source, Samples) and "heart_rate_bpm" in source and "heart_rate_bpm" in cart:
        ride_bpm, cart_bpm = (bridged(_seconds(samples, "heart_rate_bpm")) for samples in (source, cart))
        heart_matches, _ = _correlations(np.pad(ride_bpm, margin, "edge"), cart_bpm)
        costs, matches = costs + _misfit(heart_matches), np.maximum(matches, heart_matches)
    best = int(costs.argmin())
    return margin - best if matches[best] >= LEAST_CORRELATION else None


def exhausted_s(cart: Samples) -> int:
    vo2_ml_min = smoothed(_seconds(cart, "vo2_ml_min"), 8)
    fallen_s = int(np.flatnonzero(vo2_ml_min >= FALLEN_SHARE * np.nanmax(vo2_ml_min))[-1]) + 1
    return fallen_s if fallen_s == len(vo2_ml_min) else max(fallen_s - FALLING_S, 1)


def _seconds(samples: Samples, channel: str, paused: float = np.nan) -> Floats:
    kept = samples.time_s <= LONGEST_TEST_S
    values = np.full(samples.time_s[kept][-1] + 1, float(paused))
    values[samples.time_s[kept]] = samples[channel][kept]
    return values


def _correlations(long: Floats, short: Floats) -> tuple[Floats, Floats]:
    """Pearson's, of `short` with each stretch of `long`, and the means of those stretches."""
    count, centred = len(short), short - short.mean()
    sums = np.cumsum(np.pad([long, long**2], ((0, 0), (1, 0))), axis=1)
    means, squares = (sums[:, count:] - sums[:, :-count]) / count
    spreads = np.sqrt(np.maximum(squares - means**2, 1) * max(centred.var(), 1))
    return correlate(long, centred, "valid") / count / spreads, means


def _misfit(correlations: Floats) -> Floats:
    return np.log(np.maximum(1 - correlations, 1e-4))
