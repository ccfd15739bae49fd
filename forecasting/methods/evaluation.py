"""Every forecast of one athlete's later rides, scored at the same moments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from athletes.metrics.bests import best_mean
from athletes.metrics.estimates import MAX_HR_EFFORT_S, THRESHOLD_EFFORT_S, THRESHOLD_HR_SHARE_OF_20_MIN
from athletes.metrics.zones import ASSUMED_RESTING_BPM, DEFAULT_SCHEME, HEART_RATE_SCHEMES
from athletes.recordings.datasets import DatedRide
from athletes.recordings.samples import Floats, Samples
from forecasting.methods import published
from forecasting.methods.fitting import MIN_RIDES, latest_count, learnable_steps, personalise
from forecasting.methods.network import population_forecaster
from forecasting.methods.scoring import SCORED_STEPS, Exam, Outcomes, exams
from forecasting.methods.steps import HORIZONS_S, recorded_steps, step_seconds
from forecasting.methods.zones import HeartZones

SHORTEST_SCORED_S = 240


class TooFewRidesError(ValueError):
    pass


class Score(NamedTuple):
    forecast: str
    horizon_s: int
    figures: dict[str, float]


def estimated_zones(rides: Sequence[DatedRide]) -> HeartZones | None:
    """For recordings that come without a profile."""
    threshold_bpm, max_bpm = (
        max((best_mean(ride.samples, "heart_rate_bpm", effort_s) or 0 for ride in rides), default=0)
        for effort_s in (THRESHOLD_EFFORT_S, MAX_HR_EFFORT_S)
    )
    if not (threshold_bpm := threshold_bpm * THRESHOLD_HR_SHARE_OF_20_MIN):
        return None
    bounds_bpm = HEART_RATE_SCHEMES[DEFAULT_SCHEME].bounds(threshold_bpm)
    return HeartZones(bounds_bpm, ASSUMED_RESTING_BPM, threshold_bpm, max_bpm)


@dataclass
class Evaluation:
    learnt: Sequence[DatedRide]
    later: Sequence[DatedRide]
    zones: HeartZones
    device: torch.device

    def __post_init__(self) -> None:
        self._steps = learnable_steps(self.learnt[-latest_count([len(ride.samples) for ride in self.learnt[::-1]]) :])
        self.later = [ride for ride in self.later if len(ride.samples) >= SHORTEST_SCORED_S]
        if len(self._steps) < MIN_RIDES or not self.later:
            raise TooFewRidesError(f"needs {MIN_RIDES} rides with heart rate to learn from, and one to score")
        later = [recorded_steps(ride.samples, ride.sport) for ride in self.later]
        self._unplanned, self._planned = exams(population_forecaster(), later)

    def own_scores(self, horizons_s: Sequence[int]) -> Iterator[Score]:
        population = population_forecaster()
        (fit,) = personalise(population, [self._steps], self.device)
        forecasts = {
            "population": (self._unplanned, population),
            "served": (self._unplanned, fit.network),
            "served, told the power to come": (self._planned, fit.network),
        }
        for name, (exam, network) in forecasts.items():
            seen = exam.outcomes(network)
            figures = self._figures(exam, seen) | {"in_band": seen.coverage()}
            yield from (score for horizon_s in horizons_s for score in _at(name, horizon_s, figures))

    def published_scores(self, horizons_s: Sequence[int], size: published.Size) -> Iterator[Score]:
        exam = self._unplanned
        for horizon_s in horizons_s:
            for name, by_time in {
                "paper's, road by distance": False,
                "paper's, gradient by time (leaks)": True,
            }.items():
                protocol = published.Protocol(horizon_s, by_time)
                examples = protocol.examples([ride.samples for ride in self.learnt], size)
                epochs = len((training := published.Training(examples, size, self.device)).run())
                inputs = np.concatenate([_scored_inputs(protocol, ride.samples) for ride in self.later])
                change_bpm = training.network.forecast_bpm(inputs)[:, None] - exam.current_bpm
                seen = Outcomes(exam.actual_bpm, change_bpm[..., None].repeat(3, axis=2), exam.share)
                yield from _at(name, horizon_s, self._figures(exam, seen), epochs=epochs)

    def _figures(self, exam: Exam, seen: Outcomes) -> dict[str, Floats]:
        actual_bpm, forecast_bpm = exam.current_bpm + seen.actual_bpm, exam.current_bpm + seen.forecast_bpm[..., 1]
        return {
            "error_bpm": seen.error_bpm(),
            "persistence_bpm": seen.persistence_error_bpm(),
            "zone_error": seen.mean(self.zones.relative_error(actual_bpm, forecast_bpm)),
            "persistence_zone_error": seen.mean(self.zones.relative_error(actual_bpm, exam.current_bpm)),
        }


def _scored_inputs(protocol: published.Protocol, samples: Samples) -> np.ndarray:
    return protocol.windows(samples, step_seconds(samples)[SCORED_STEPS]).inputs


def _at(name: str, horizon_s: int, figures: dict[str, Floats], **more: float) -> Iterator[Score]:
    """Nothing where no ride could be scored, as with a plan but no power."""
    row = {column: float(values[HORIZONS_S.index(horizon_s)]) for column, values in figures.items()}
    if np.isfinite(row["persistence_bpm"]):
        yield Score(name, horizon_s, row | more)
