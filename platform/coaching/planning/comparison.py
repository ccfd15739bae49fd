"""Planned against done, for power and for heart rate."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from athletes.metrics.summary import reduced
from athletes.models import Ride
from athletes.profiles import ride_profile
from athletes.recordings.cleaning import counted_steps_m
from athletes.recordings.samples import Floats, Integers, Samples
from athletes.ride_metrics import load_of
from coaching.models import PlannedRide
from coaching.planning.days import planned_for
from coaching.step_finder import find_steps
from forecasting.methods.pacing import workout_schedule
from physiology.drift.analysis import Analysis

# Two devices differ by less than this on one road.
DISTANCE_TOLERANCE = 0.1


class Comparison:
    """The planned heart rate is what the model of the days before the ride expects of the planned watts,
    held for as long as each step really lasted.
    """

    def __init__(self, ride: Ride, planned: PlannedRide, analysis: Analysis) -> None:
        self.ride, self.planned, self.analysis, self.samples = ride, planned, analysis, analysis.samples
        self.profile = ride_profile(ride)
        self.schedule = workout_schedule(planned.intervals) if planned.intervals else None

    @classmethod
    def of(cls, ride: Ride, analysis: Analysis) -> "Comparison | None":
        planned = planned_for(ride)
        return cls(ride, planned, analysis) if planned else None

    @cached_property
    def along_the_ride(self) -> Floats:
        """The planned power and heart rate at each sample; NaN before and after the steps."""
        power_w, heart_bpm = streams = np.full((2, len(self.samples)), np.nan)
        for done, _, watts in self.spans():
            power_w[done] = watts
        if (fit := self.analysis.fit) and len(rows := np.flatnonzero(np.isfinite(power_w))):
            as_planned = Samples(
                self.samples.time_s, {"power_w": np.where(np.isnan(power_w), self.samples["power_w"], power_w)}
            )
            heart_bpm[rows] = np.minimum(
                fit.expect(fit.model.terms(as_planned, rows)).bpm, self.profile.max_hr_bpm or np.inf
            )
        return streams

    @cached_property
    def placing(self) -> tuple[str | None, Integers]:
        """What the steps were found by, and their edges among the ride's samples."""
        if self.schedule is None or self.ride.is_manual:
            return None, np.zeros(0, int)
        ends_m, known = np.array(self.planned.section_ends_m), np.flatnonzero(np.isfinite(self.samples["distance_m"]))
        if len(ends_m) and len(known) > 1 and not self.ride.indoor:
            ridden_m = counted_steps_m(self.samples["distance_m"][known]).cumsum()
            if 0 < (share := ridden_m[-1] / ends_m[-1]) <= 1 + DISTANCE_TOLERANCE:
                reached = np.searchsorted(ridden_m, ends_m * (share if share > 1 - DISTANCE_TOLERANCE else 1))
                return "distance", np.append(0, np.append(known[-len(ridden_m) :] + 1, len(self.samples))[reached])
        if "power_w" in self.samples:
            return "power", find_steps(self.samples["power_w"], np.diff(self.schedule.time_s), self.schedule.power_w)
        return "time", np.minimum(self.schedule.time_s.astype(int), len(self.samples))

    def totals(self) -> dict[str, Any]:
        ride, planned, load = self.ride, self.planned, load_of(self.ride, self.ride.athlete, self.profile)
        planned_w, planned_bpm = self.along_the_ride
        return {
            "planned_ride_id": planned.pk,
            "title": planned.title,
            "steps_found_by": self.placing[0],
            "planned_s": planned.duration_s,
            "done_s": ride.timer_s,
            "planned_load": planned.load,
            "done_load": load and round(load.value, 2),
            "planned_weighted_w": planned.weighted_power_w,
            "done_weighted_w": ride.weighted_power_w,
            "planned_hr_bpm": reduced(planned_bpm, np.mean),
            "done_hr_bpm": reduced(self.samples["heart_rate_bpm"][np.isfinite(planned_w)], np.mean) or ride.mean_hr_bpm,
        }

    def steps(self) -> list[dict[str, Any]]:
        return [
            {
                "time_s": int(self.samples.time_s[done.start]) if done.stop > done.start else None,
                "planned_s": planned_s,
                "done_s": done.stop - done.start,
                "planned_w": watts,
                "done_w": reduced(self.samples["power_w"][done], np.mean),
                "planned_hr_bpm": reduced(self.along_the_ride[1, done], np.mean),
                "done_hr_bpm": reduced(self.samples["heart_rate_bpm"][done], np.mean),
            }
            for done, planned_s, watts in self.spans()
        ]

    def spans(self) -> list[tuple[slice, int, float]]:
        """Of each step: its samples in the ride, and its planned seconds and watts."""
        if self.schedule is None or not self.placing[0]:
            return []
        done = [slice(*pair) for pair in pairwise(self.placing[1].tolist())]
        return list(
            zip(done, np.diff(self.schedule.time_s).astype(int).tolist(), self.schedule.power_w.tolist(), strict=True)
        )
