"""The road ahead. It is known by distance: indexed by time it would tell how fast the rider is going to ride."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from athletes.recordings.samples import RIDE_CHANNELS, Floats, Samples

GRID_M, SMOOTHED_M = 10, 30
STEEPEST_PCT = 25
# Stretches ahead, by distance and by the time in which the rider can be expected there
EDGES_M = (0, 100, 250, 500, 1000, 2000, 4000)
EDGES_S = (0, 15, 30, 50, 70, 90, 110, 130, 160, 200, 250, 320, 400, 480, 560, 650)
FARTHEST_M, FAR_S = 30_000, 900
AHEAD_WIDTH = 1 + len(EDGES_M) - 1 + len(EDGES_S) - 1


def slowness(gradient_pct: Floats) -> Floats:
    """How many times as long a metre takes as on the flat, for riders in general."""
    return np.exp(0.11 * np.clip(gradient_pct, -4, 14))


def steepness(gradient_pct: Floats) -> Floats:
    """From -1 to 1, since effort levels off both on steep climbs and once the rider coasts."""
    return np.tanh(gradient_pct / 6)


@dataclass(frozen=True)
class Road:
    distance_m: Floats
    altitude_m: Floats

    @classmethod
    def through(cls, distance_m: Floats, altitude_m: Floats) -> "Road | None":
        lowest_m, highest_m = RIDE_CHANNELS["altitude_m"]
        known = np.isfinite(distance_m) & (altitude_m >= lowest_m) & (altitude_m <= highest_m)
        return cls(np.maximum.accumulate(distance_m[known]), altitude_m[known]) if known.sum() > 1 else None

    @classmethod
    def of(cls, samples: Samples) -> "Road | None":
        return cls.through(samples["distance_m"], samples["altitude_m"])

    def gradients_pct(self, grid_m: Floats) -> Floats:
        """Between the points of a grid of `GRID_M`."""
        rises_m = np.diff(np.interp(grid_m, self.distance_m, self.altitude_m))
        gradients_pct = uniform_filter1d(100 * rises_m / GRID_M, SMOOTHED_M // GRID_M)
        return np.clip(gradients_pct, -STEEPEST_PCT, STEEPEST_PCT)


def ahead(road: Road | None, here_m: Floats, flat_pace_m_s: Floats) -> Floats:
    """For each position: the time to the road's end as a share of `FAR_S`, then the steepness of each stretch."""
    known_m = here_m[~np.isnan(here_m)]
    if road is None or not len(known_m) or road.distance_m[-1] < known_m.min() + SMOOTHED_M:
        return np.full((len(here_m), AHEAD_WIDTH), np.nan)
    first_m = known_m.min() // GRID_M * GRID_M - SMOOTHED_M
    grid_m = np.arange(first_m, min(road.distance_m[-1], known_m.max() + FARTHEST_M), GRID_M)
    gradients_pct = road.gradients_pct(grid_m)

    def means(along_m: Floats, edges_m: Floats) -> Floats:
        total = np.append(0, np.cumsum(np.diff(along_m) * steepness(gradients_pct)))
        return np.diff(np.interp(edges_m, along_m, total, right=np.nan)) / np.diff(edges_m)

    flat_m = np.append(0, np.cumsum(GRID_M * slowness(gradients_pct)))
    here_flat_m = np.interp(here_m, grid_m, flat_m, right=np.nan)
    return np.column_stack(
        [
            np.minimum((flat_m[-1] - here_flat_m) / flat_pace_m_s / FAR_S, 1),
            means(grid_m, here_m[:, None] + EDGES_M),
            means(flat_m, here_flat_m[:, None] + flat_pace_m_s[:, None] * EDGES_S),
        ]
    )
