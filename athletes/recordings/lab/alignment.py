"""Giving a cart's samples the power of a protocol or of a ride, which had a clock of its own."""

import numpy as np
from scipy.signal import correlate

from athletes.recordings.cleaning import clean
from athletes.recordings.lab.protocols import Part, is_incremental, planned_w
from athletes.recordings.lab.times import LONGEST_TEST_S
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import Floats, Samples, UnreadableError
from athletes.recordings.signals import AEROBIC_LIMIT_W, OXYGEN_LAG_S, bridged, lagged, smoothed

RIDE_SENSORS = ("power_w", "cadence_rpm", "heart_rate_bpm")
UNLOADED_ML_MIN, COST_ML_MIN_W, USUAL_OFF_ML_MIN = 700, 11, 200
# Correlations, and the share of the test that the power must cover
LEAST_POWER_MATCH, LEAST_HEART_MATCH, LEAST_SHARED = 0.9, 0.97, 0.4
NEAR_PEAK_SHARE, RECOVERING_SHARE = 0.85, 0.65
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
    """Where one heart rate follows the other best, or else VO2 the power; None if it does so nowhere."""
    vo2_ml_min = bridged(_seconds(cart, "vo2_ml_min"))
    if isinstance(source, Samples):
        power_w = np.nan_to_num(_seconds(source, "power_w"))
    else:
        power_w = planned_w(source)[: 2 * len(vo2_ml_min)]
        vo2_ml_min = vo2_ml_min[: exhausted_s(cart) if is_incremental(source) else None]
    margin = len(vo2_ml_min)
    aerobic_w = lagged(np.pad(np.minimum(power_w, AEROBIC_LIMIT_W), margin), OXYGEN_LAG_S)
    matches, mean_w, cost_ml_min_w = _correlations(aerobic_w, vo2_ml_min)
    offsets_s = margin - np.arange(len(matches))
    is_possible = np.minimum(offsets_s + len(power_w), margin) - np.maximum(offsets_s, 0) >= LEAST_SHARED * margin
    off_ml_min = np.abs(vo2_ml_min.mean() - UNLOADED_ML_MIN - COST_ML_MIN_W * mean_w)
    is_match = (matches >= LEAST_POWER_MATCH) & (np.abs(cost_ml_min_w - COST_ML_MIN_W) < COST_ML_MIN_W / 2)
    costs = _misfit(matches)
    if not isinstance(source, Samples):
        # One part of a ramp has the same shape as the next, so only the level of VO2 tells them apart.
        costs += np.maximum(off_ml_min / USUAL_OFF_ML_MIN - 1, 0)
    elif "heart_rate_bpm" in source and "heart_rate_bpm" in cart:
        ride_bpm, cart_bpm = (bridged(_seconds(samples, "heart_rate_bpm")) for samples in (source, cart))
        heart_matches, *_ = _correlations(np.pad(ride_bpm, margin, "edge"), cart_bpm)
        costs, is_match = costs + _misfit(heart_matches), heart_matches >= LEAST_HEART_MATCH
    best = int(np.where(is_possible, costs, np.inf).argmin())
    return (
        int(offsets_s[best])
        if is_possible[best] and is_match[best] and off_ml_min[best] < 4 * USUAL_OFF_ML_MIN
        else None
    )


def exhausted_s(cart: Samples) -> int:
    """The end of the first effort that comes near the peak: a bout that verifies the peak may follow it."""
    vo2_ml_min = bridged(smoothed(_seconds(cart, "vo2_ml_min"), 8))
    reached_ml_min = np.maximum.accumulate(vo2_ml_min)
    is_over = (reached_ml_min > NEAR_PEAK_SHARE * reached_ml_min[-1]) & (vo2_ml_min < RECOVERING_SHARE * reached_ml_min)
    effort_ml_min = vo2_ml_min[: is_over.argmax() or None]
    fallen_s = int(np.flatnonzero(effort_ml_min >= FALLEN_SHARE * effort_ml_min.max())[-1]) + 1
    return fallen_s if fallen_s == len(vo2_ml_min) else max(fallen_s - FALLING_S, 1)


def _seconds(samples: Samples, channel: str, paused: float = np.nan) -> Floats:
    kept = samples.time_s <= LONGEST_TEST_S
    values = np.full(samples.time_s[kept][-1] + 1, float(paused))
    values[samples.time_s[kept]] = samples[channel][kept]
    return values


def _correlations(long: Floats, short: Floats) -> tuple[Floats, Floats, Floats]:
    """For each stretch of `long`: Pearson's correlation with `short`, its mean, and the slope of `short` on it."""
    count, centred = len(short), short - short.mean()
    sums = np.cumsum(np.pad([long, long**2], ((0, 0), (1, 0))), axis=1)
    means, squares = (sums[:, count:] - sums[:, :-count]) / count
    variances, covariances = np.maximum(squares - means**2, 1), correlate(long, centred, "valid") / count
    return covariances / np.sqrt(variances * max(centred.var(), 1)), means, covariances / variances


def _misfit(correlations: Floats) -> Floats:
    return np.log(np.maximum(1 - correlations, 1e-4))
