"""The shipped gas-exchange prior, and an athlete's Wiener model scored by leaving tests out."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import safetensors.numpy

from athletes.recordings.samples import Floats, Samples
from athletes.recordings.signals import recent_means, smoothed
from physiology.methods import wiener
from physiology.methods.networks import IncompatibleWeightsError

PRIOR_FILE = Path(__file__).with_name("gas_prior.safetensors")
ERRORS_FILE = Path(__file__).with_name("left_out_errors.json")
FORMAT_VERSION = 1
MIN_EXERCISE_S = 240
EXERCISE_ABOVE_W = 50
MAX_TESTS = 12
LINE_LAG_S = 40

Item = TypeVar("Item")


class Errors(NamedTuple):
    """RMSE in ml/min on tests that were left out; None while there is no test to leave out."""

    personal: float | None = None
    population: float | None = None
    line: float | None = None

    @property
    def beats_population(self) -> bool:
        return self.personal is None or self.population is None or self.personal < self.population


class GasFit(NamedTuple):
    weights: wiener.Weights
    errors: Errors


def is_sustained(test: Samples) -> bool:
    """A sprint says too little to fit on, and so does a test with neither power nor heart rate."""
    active = test["power_w"] > EXERCISE_ABOVE_W if "power_w" in test else test["heart_rate_bpm"] > 0
    return bool((active & (test["vo2_ml_min"] > 0)).sum() >= MIN_EXERCISE_S)


def leave_one_out(items: Sequence[Item]) -> Iterator[tuple[Item, list[Item]]]:
    return ((item, [*items[:index], *items[index + 1 :]]) for index, item in enumerate(items))


def personalise(prior: wiener.Prior, tests: Sequence[Samples]) -> GasFit:
    errors = [
        [
            rmse_ml_min(estimate, test)
            for estimate in (
                wiener.estimate_ml_min(wiener.fit(prior, others), test),
                wiener.estimate_ml_min(prior.means, test),
                line_ml_min(others, test),
            )
        ]
        for test, others in leave_one_out(tests)
        if is_sustained(test) and any(map(is_sustained, others))
    ]
    return GasFit(wiener.fit(prior, tests), Errors(*map(finite_mean, np.transpose(errors))))


def line_ml_min(learnt: Sequence[Samples], test: Samples) -> Floats:
    """The baseline: a straight line through recent mean power."""

    def design(samples: Samples) -> Floats:
        return np.vander(recent_means(samples["power_w"], [LINE_LAG_S])[0], 2)

    rows, vo2_ml_min = np.vstack([design(t) for t in learnt]), np.concatenate([t["vo2_ml_min"] for t in learnt])
    known = np.isfinite(rows[:, 0] + vo2_ml_min)
    if not known.any():
        return np.full(len(test), np.nan)
    return design(test) @ np.linalg.lstsq(rows[known], vo2_ml_min[known])[0]


def rmse_ml_min(estimate_ml_min: Floats, test: Samples, gas: str = "vo2_ml_min") -> float:
    mean_square = finite_mean(smoothed(estimate_ml_min - test[gas]) ** 2)
    return np.nan if mean_square is None else mean_square**0.5


def finite_mean(values: Floats) -> float | None:
    return float(values[np.isfinite(values)].mean()) if np.isfinite(values).any() else None


def dump_arrays(arrays: wiener.Weights) -> bytes:
    return safetensors.numpy.save({**arrays, "format_version": np.array([FORMAT_VERSION])})


def load_arrays(content: bytes) -> dict[str, Floats]:
    arrays = safetensors.numpy.load(content)
    if arrays.pop("format_version", None) != FORMAT_VERSION:
        raise IncompatibleWeightsError("These weights were stored by another version of Pulseline.")
    return arrays


def dump_prior(prior: wiener.Prior) -> bytes:
    return dump_arrays({name: np.vstack([mean, prior.covariances[name]]) for name, mean in prior.means.items()})


@cache
def shipped_errors_ml_min() -> dict[str, float]:
    return json.loads(ERRORS_FILE.read_text())


@cache
def shipped_prior() -> wiener.Prior:
    parts = load_arrays(PRIOR_FILE.read_bytes())
    return wiener.Prior(
        {name: rows[0] for name, rows in parts.items()}, {name: rows[1:] for name, rows in parts.items()}
    )
