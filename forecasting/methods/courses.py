"""A course to pace: its altitude at even distances, and the sections that a rider would tell apart."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
from scipy.ndimage import uniform_filter1d

from athletes.recordings.routes import Route
from athletes.recordings.samples import Floats, UnreadableError
from forecasting.methods.road import STEEPEST_PCT

SHORTEST_M, LONGEST_M = 200, 1_000_000
# Barometers and elevation maps are too noisy for gradients over less than about 100 m.
SPACING_M, FINE_POINTS, SMOOTHED_POINTS = 50, 5, 11
# So many fit a race card. They are cut where the road is furthest from an even gradient, while that is this far.
MAX_SECTIONS, NOTABLE_M = 24, 8
SHORTEST_SECTION_M, ROUNDED_TO_M = 300, 100
# Heart rate creeps up over the hours, so a flat course is divided too.
LEAST_SECTIONS, WORTH_DIVIDING_M = 6, 3000


@dataclass(frozen=True)
class Course:
    length_m: float
    altitude_m: Floats

    @classmethod
    def of(cls, route: Route) -> "Course":
        if not SHORTEST_M <= (length_m := round(route.distance_m[-1])) <= LONGEST_M:
            raise UnreadableError(
                f"The course is {length_m / 1000:,.1f} km long, outside the limits of {SHORTEST_M} m and "
                f"{LONGEST_M // 1000:,} km."
            )
        cells = ceil(length_m / SPACING_M)
        fine_m = np.linspace(0, length_m, cells * FINE_POINTS + 1)
        smooth_m = uniform_filter1d(
            np.interp(fine_m, route.distance_m, route.altitude_m), SMOOTHED_POINTS, mode="nearest"
        )
        steepest_m = length_m / cells * STEEPEST_PCT / 100
        rises_m = np.clip(np.diff(smooth_m[::FINE_POINTS]), -steepest_m, steepest_m)
        return cls(length_m, smooth_m[0] + np.append(0, np.cumsum(rises_m)))

    @cached_property
    def distance_m(self) -> Floats:
        return np.linspace(0, self.length_m, len(self.altitude_m))

    @property
    def climb_m(self) -> float:
        return float(np.diff(self.altitude_m).clip(min=0).sum())

    def altitude_at_m(self, distance_m: Floats) -> Floats:
        return np.interp(distance_m, self.distance_m, self.altitude_m)

    def section_starts_m(self) -> list[int]:
        edges_m, places_m = np.array([0, self.length_m], float), np.arange(0.0, self.length_m, ROUNDED_TO_M)
        altitude_m, is_free = self.altitude_at_m(places_m), places_m <= self.length_m - SHORTEST_SECTION_M
        is_free &= places_m >= SHORTEST_SECTION_M
        longest_m = max(self.length_m / LEAST_SECTIONS, WORTH_DIVIDING_M)
        while len(edges_m) <= MAX_SECTIONS:
            off_m = is_free * np.abs(altitude_m - np.interp(places_m, edges_m, self.altitude_at_m(edges_m)))
            widest = int(np.diff(edges_m).argmax())
            if off_m.max() >= NOTABLE_M:
                edge_m = places_m[off_m.argmax()]
            elif edges_m[widest + 1] - edges_m[widest] > longest_m:
                edge_m = round(edges_m[widest : widest + 2].mean() / ROUNDED_TO_M) * ROUNDED_TO_M
            else:
                break
            edges_m = np.union1d(edges_m, [edge_m])
            is_free &= np.abs(places_m - edge_m) >= SHORTEST_SECTION_M
        return edges_m[:-1].astype(int).tolist()
