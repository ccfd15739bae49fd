"""The two ventilatory thresholds of an incremental test, each as the bend in a line of two straight pieces.

The first is where VCO2 steepens against VO2 (the V-slope of Beaver, Wasserman and Whipp, 1986), and the second where
ventilation steepens against VCO2. A cart that measures no CO2 has ventilation against VO2 for both.
"""

from functools import cached_property

import numpy as np

from athletes.recordings.samples import Floats, Integers, Samples
from athletes.recordings.signals import OXYGEN_LAG_S, bridged, lagged, smoothed

# As shares of the peak VO2
LOWEST_SHARE, DIP_SHARE, LEVEL_SHARE = 0.35, 0.04, 0.015
FIRST_SHARES, SECOND_SHARES, SECOND_FROM_SHARE = (0.45, 0.85), (0.7, 0.96), 0.55
# How many times as steep the upper piece must be
FIRST_STEEPER, SECOND_STEEPER = 1.08, 1.2
MIN_POINTS, MIN_RISE_S, MIN_POWER_RATIO = 8, 150, 1.05
# A blood sample takes less than this. One longer break may follow a warm-up, but more make intervals.
BREAK_S = 180
# As exercise begins the body stores CO2, which bends the line by itself.
ONSET_SHARE, ONSET_S = 0.25, 120
# Below these peak exchange ratios, a test has not got past the first and the second threshold.
LEAST_PEAK_RATIOS = (0.95, 1.03)


class Rise:
    """A test up to its highest VO2, without its breaks. Positions in it are rows of the samples."""

    def __init__(self, samples: Samples) -> None:
        self.samples, self._smooth = samples, dict[str, Floats]()
        vo2_ml_min = bridged(self.smooth("vo2_ml_min"))
        self.peak_row = int(vo2_ml_min.argmax())
        self._share = vo2_ml_min[: self.peak_row + 1] / vo2_ml_min[self.peak_row]
        self._reached = np.maximum.accumulate(self._share)
        self._is_rising = self._share > self._reached - DIP_SHARE

    def smooth(self, channel: str) -> Floats:
        if channel not in self._smooth:
            self._smooth[channel] = smoothed(self.samples[channel], 10)
        return self._smooth[channel]

    @cached_property
    def exchange_ratio(self) -> Floats:
        return self.smooth("vco2_ml_min") / self.smooth("vo2_ml_min")

    @property
    def peak_exchange_ratio(self) -> float:
        """Around the peak VO2, since it rises in recovery whatever the effort was."""
        return float(np.fmax.reduce(self.exchange_ratio[max(self.peak_row - 60, 0) : self.peak_row + 20]))

    @cached_property
    def answered_w(self) -> Floats:
        """The power that VO2 has caught up with."""
        return lagged(np.nan_to_num(self.samples["power_w"]), OXYGEN_LAG_S) + 0 * self.samples["power_w"]

    @cached_property
    def is_incremental(self) -> bool:
        rows = [self.row_of(share) for share in (0.6, 0.75, 0.9)]
        power_w = self.smooth("power_w")[rows]
        risen = np.flatnonzero(self._is_rising[rows[0] : rows[-1] + 1])
        is_gradual = rows[-1] - rows[0] >= MIN_RISE_S and (np.diff(risen) > BREAK_S).sum() <= 1
        return bool(is_gradual) and not (power_w[1:] < MIN_POWER_RATIO * power_w[:-1]).any()

    def row_at(self, time_s: int) -> int:
        return min(int(np.searchsorted(self.samples.time_s, time_s)), len(self.samples) - 1)

    def row_of(self, share: float) -> int:
        return int(np.searchsorted(self._reached, share))

    @cached_property
    def _rows(self) -> Integers:
        is_under_way = np.arange(len(self._share)) > self.row_of(ONSET_SHARE) + ONSET_S
        return np.flatnonzero(self._is_rising & is_under_way & (self._share > LOWEST_SHARE))

    def levels(self, *channels: str) -> Floats:
        """Rows of the share of peak VO2 and of each channel, with one mean for each level, however long it was held."""
        values = np.array([self._share[self._rows], *(self.smooth(channel)[self._rows] for channel in channels)])
        values = values[:, np.isfinite(values).all(axis=0)]
        _, level, counts = np.unique(values[0] // LEVEL_SHARE, return_inverse=True, return_counts=True)
        return np.array([np.bincount(level, row, len(counts)) / counts for row in values])

    def thresholds_s(self) -> tuple[int | None, int | None]:
        if not self.is_incremental or self.peak_exchange_ratio < LEAST_PEAK_RATIOS[0]:
            return None, None
        has_co2 = "vco2_ml_min" in self.samples
        upper = self.levels("vco2_ml_min" if has_co2 else "vo2_ml_min", "ventilation_l_min")
        is_gentle = self.peak_exchange_ratio < LEAST_PEAK_RATIOS[1]
        second = None if is_gentle else _bend(upper[:, upper[0] > SECOND_FROM_SHARE], SECOND_SHARES, SECOND_STEEPER)
        lower = self.levels("vo2_ml_min", "vco2_ml_min" if has_co2 else "ventilation_l_min")
        first = _bend(lower[:, lower[0] <= (second or SECOND_SHARES[1])], FIRST_SHARES, FIRST_STEEPER)
        first_s, second_s = (
            int(self.samples.time_s[self.row_of(share)]) if share else None for share in (first, second)
        )
        return first_s, second_s

    def at(self, time_s: int) -> dict[str, float | None]:
        row = self.row_at(time_s)
        values = {"power_w": self.answered_w[row]} | {
            name: self.smooth(name)[row] for name in ("vo2_ml_min", "heart_rate_bpm")
        }
        return {"time_s": time_s} | {name: None if np.isnan(value) else round(value) for name, value in values.items()}


def best_bend(x: Floats, y: Floats, candidates: Floats) -> tuple[int, Floats]:
    """Which of these places joins two straight pieces best, and their slopes."""
    designs = np.stack(
        np.broadcast_arrays(1.0, np.minimum(x - candidates[:, None], 0), np.maximum(x - candidates[:, None], 0)),
        axis=-1,
    )
    weights = np.linalg.pinv(designs) @ y
    best = int(np.square(np.einsum("cpw,cw->cp", designs, weights) - y).sum(axis=1).argmin())
    return best, weights[best, 1:]


def _bend(levels: Floats, shares: tuple[float, float], steeper: float) -> float | None:
    """As a share of the peak VO2; None if the line is all but straight."""
    share, x, y = levels
    inner = np.arange(len(share))[3:-3]
    inner = inner[(share[inner] >= shares[0]) & (share[inner] <= shares[1])]
    if len(share) < MIN_POINTS or not len(inner):
        return None
    best, (below, above) = best_bend(x, y, x[inner])
    return float(share[inner[best]]) if above > steeper * below > 0 else None
