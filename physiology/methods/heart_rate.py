"""The heart rate to expect for a ride's power, from a model that has learnt only from earlier days.

The model is linear in lagged power, its square root and square, and time ridden. Each ride is reduced once to weighted
sums of products of those terms and heart rate; any fit, and the ride's drift under it, follow from the sums alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from athletes.recordings.samples import Floats, Samples
from athletes.recordings.signals import held, lagged

# Sums made with other terms cannot be mixed with these.
TERMS_VERSION = 1
WARM_UP_S = 600
MIN_SCORED_S = 600
LAGS_S = (10, 30, 90, 300, 1200)
TERM_COUNT = 3 + 3 * len(LAGS_S)
# The baseline: a straight line through power, lagged by 30 s
LINE_TERMS = [0, 3 + LAGS_S.index(30)]
RIDGE_S = 3.0
HUBER_BPM = 5.0
# A strap that shows one value for this long has lost contact.
STUCK_S = 90
POWER_DROPOUT_SHARE = 0.2


@dataclass(frozen=True)
class RideSums:
    """Weighted sums of products of (terms, heart rate). The first term is 1, so `products[0]` holds plain sums."""

    products: Floats

    @property
    def seconds(self) -> float:
        return float(self.products[0, 0])

    def mean_residual_bpm(self, weights: Floats) -> float:
        return float(self.products[0] @ np.append(-weights, 1)) / self.seconds

    def mean_square_residual(self, weights: Floats) -> float:
        residual = np.append(-weights, 1)
        return max(float(residual @ self.products @ residual) / self.seconds, 0.0)


def solve(products: Floats, used: Sequence[int] = range(TERM_COUNT)) -> Floats:
    gram = products[np.ix_(used, used)] + np.diag([1e-6] + [RIDGE_S] * (len(used) - 1))
    weights = np.zeros(TERM_COUNT)
    weights[used] = np.linalg.solve(gram, products[used, -1])
    return weights


def terms(samples: Samples) -> Floats:
    """As (sample, term); NaN during the warm-up and where power has dropped out."""
    measured_w = samples.on_timeline("power_w", paused=0)
    power = np.nan_to_num(held(measured_w)).clip(max=1000) / 200
    shapes = (power, np.sqrt(power), np.minimum(power, 3) ** 2)
    lags = np.column_stack([lagged(shape, lag_s) for shape in shapes for lag_s in LAGS_S])[samples.timeline_index]
    ridden_h = np.arange(len(samples)) / 3600
    table = np.column_stack([np.ones(len(samples)), 1 - np.exp(-ridden_h / 0.3), 1 - np.exp(-ridden_h / 2), lags])
    dropped_out = lagged(1.0 * np.isnan(measured_w), 60)[samples.timeline_index] > POWER_DROPOUT_SHARE
    table[dropped_out | (samples.timeline_index < WARM_UP_S)] = np.nan
    return table


def expected_bpm(weights: Floats, samples: Samples) -> Floats:
    return terms(samples) @ weights


def error_bpm(weights: Floats, samples: Samples) -> float:
    return float(np.nanmean(np.abs(expected_bpm(weights, samples) - samples["heart_rate_bpm"])))


def ride_sums(samples: Samples) -> RideSums | None:
    """None if too little of the ride has both power and heart rate."""
    if "power_w" not in samples:
        return None
    table = np.column_stack([terms(samples), _unstuck(samples["heart_rate_bpm"])])
    table = table[np.isfinite(table.sum(axis=1))]
    if len(table) < MIN_SCORED_S:
        return None
    # Huber weights come from the ride's own fit, so that the sums do not depend on any other ride.
    residual_bpm = table[:, -1] - table[:, :-1] @ solve(table.T @ table)
    weight = HUBER_BPM / np.maximum(np.abs(residual_bpm), HUBER_BPM)
    return RideSums(table.T @ (table * weight[:, None]))


def _unstuck(heart_bpm: Floats) -> Floats:
    run = np.cumsum(np.diff(heart_bpm, prepend=np.nan) != 0)
    return np.where(np.bincount(run)[run] > STUCK_S, np.nan, heart_bpm)
