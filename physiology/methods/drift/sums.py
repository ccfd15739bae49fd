"""Reducing a ride, once, to the sums that any later fit and the ride's drift under it need."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import fsum, sqrt

import numpy as np

from athletes.recordings.samples import Flags, Floats, Integers, Samples
from athletes.recordings.signals import lagged
from physiology.methods.drift.terms import OWN, Model, term_count

# Stored sums of another version are made again.
SUMS_VERSION = 1
WARM_UP_S = 600
MIN_SCORED_S = 600
# Neighbouring seconds say the same, so the sums take one in five.
STEP_S = 5
BLOCK_S = 300
HUBER_BPM, OWN_FIT_RIDGE_S = 5.0, 3.0
# A strap that shows one value for this long has lost contact.
STUCK_S = 90
POWER_DROPOUT_SHARE = 0.2
# A meter that has died may go on writing 0 W while the pedals turn.
PEDALLING_RPM, DEAD_METER_S, DEAD_METER_SHARE = 30, 120, 0.8
COLUMNS = term_count(OWN) + 1


@dataclass(frozen=True)
class RideSums:
    """Over the scored seconds, with the columns (terms, heart rate). Wild readings weigh less."""

    # Sums of products around the ride's own means
    scatter: Floats
    # For each five minutes: their means, the seconds that they are worth, and their middle in time ridden
    means: Floats
    worth_s: Floats
    middle_s: Floats
    scored_s: int

    @cached_property
    def total_worth_s(self) -> float:
        return fsum(self.worth_s.tolist())

    def swings_bpm2(self, weights: Floats) -> tuple[float, float]:
        """Within the ride: the variance of the expected heart rate, and its covariance with the measured one."""
        shared = weights.dot(self.scatter[:-1])
        return float(shared[:-1].dot(weights)) / self.total_worth_s, float(shared[-1]) / self.total_worth_s

    def misfit_bpm(self, weights: Floats) -> float:
        """The standard deviation of the residual within the ride."""
        expected, shared = self.swings_bpm2(weights)
        return sqrt(abs(float(self.scatter[-1, -1]) / self.total_worth_s - 2 * shared + expected))

    def raised_by(self, shift_bpm: float) -> "RideSums":
        return replace(self, means=self.means + shift_bpm * np.eye(self.means.shape[1])[-1])

    def dump(self) -> bytes:
        blocks = np.column_stack([self.means, self.worth_s, self.middle_s])
        return np.concatenate([[self.scored_s], self.scatter.ravel(), blocks.ravel()]).astype("<f4").tobytes()

    @classmethod
    def load(cls, content: bytes) -> "RideSums":
        values = np.frombuffer(content, "<f4").astype(float)
        scatter, blocks = values[1 : 1 + COLUMNS**2], values[1 + COLUMNS**2 :].reshape(-1, COLUMNS + 2)
        return cls(scatter.reshape(COLUMNS, -1), blocks[:, :-2], blocks[:, -2], blocks[:, -1], int(values[0]))


def residuals_bpm(means: Floats, weights: Floats) -> Floats:
    """Of one row, or many, of (columns, heart rate)."""
    return means[..., -1] - means[..., :-1] @ weights


def has_expectation(samples: Samples) -> Flags:
    """After the warm-up, and where the power is known."""
    power_w = samples.on_timeline("power_w", paused=0)
    is_lost = lagged(1.0 * np.isnan(power_w), 60) > POWER_DROPOUT_SHARE
    is_dead = lagged(1.0 * (power_w == 0) * (samples.on_timeline("cadence_rpm") > PEDALLING_RPM), DEAD_METER_S)
    is_known = ~(is_lost | (is_dead > DEAD_METER_SHARE))[samples.timeline_index]
    return is_known & (samples.timeline_index >= WARM_UP_S) & ("power_w" in samples)


def scored_rows(samples: Samples) -> Integers:
    heart_bpm = samples["heart_rate_bpm"]
    run = np.cumsum(np.diff(heart_bpm, prepend=np.nan) != 0)
    return np.flatnonzero(has_expectation(samples) & np.isfinite(heart_bpm) & (np.bincount(run)[run] <= STUCK_S))


def ride_sums(samples: Samples, scored: Integers, model: Model = OWN) -> RideSums | None:
    """None if too little of the ride is scored."""
    if len(scored) < MIN_SCORED_S:
        return None
    table = scored_table(samples, scored, model)
    centre = table.mean(axis=1)
    table -= centre[:, None]
    # The weights come from the ride's own fit, so that the sums do not depend on any other ride.
    products = STEP_S * table @ table.T
    own_fit = np.linalg.solve(products[:-1, :-1] + OWN_FIT_RIDGE_S * np.eye(len(table) - 1), products[:-1, -1])
    weight_s = STEP_S * HUBER_BPM / np.maximum(np.abs(np.append(-own_fit, 1) @ table), HUBER_BPM)
    weighted, firsts = table * weight_s, np.arange(0, len(weight_s), BLOCK_S // STEP_S)
    totals, worth_s = np.add.reduceat(weighted, firsts, axis=1), np.add.reduceat(weight_s, firsts)
    total = totals.sum(axis=1)
    return RideSums(
        scatter=weighted @ table.T - np.outer(total, total) / worth_s.sum(),
        means=(totals / worth_s).T + centre,
        worth_s=worth_s,
        middle_s=np.add.reduceat(weight_s * scored[::STEP_S], firsts) / worth_s,
        scored_s=len(scored),
    )


def scored_table(samples: Samples, scored: Integers, model: Model) -> Floats:
    """As (terms and then heart rate, step)."""
    rows = scored[::STEP_S]
    return np.vstack([model.terms(samples, rows).T, samples["heart_rate_bpm"][rows]])
