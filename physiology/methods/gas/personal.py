"""An athlete's models: fitted on all their tests, and scored and chosen by leaving tests out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from athletes.recordings.signals import OXYGEN_LAG_S
from physiology.methods.gas.families import FAMILIES, OWN, Family, Fits, Priors, models_of
from physiology.methods.gas.inputs import POWER, VCO2, VO2, Inputs, SmoothedTest

# More tests are left out in groups, so that the time grows only with their number.
MAX_FOLDS = 6
# Of so many models, one is often a little better by chance.
CHOICE_TESTS, CHOICE_GAIN = 3, 0.85


@dataclass(frozen=True)
class GasModel:
    """Without fits, it is the population's."""

    priors: Priors
    fits: Fits = field(default_factory=dict)
    family: Family = OWN
    # Whether Pulseline's own family stands in where this one lacks a sensor
    has_stand_in: bool = True

    def estimate(self, inputs: Inputs, target: str = VO2) -> Floats:
        """An athlete whose tests have no VCO2 gets the population's exchange ratio."""
        if target == VCO2 and self.fits and not OWN.fitted(self.fits, VCO2):
            population = replace(self, fits={})
            return self.estimate(inputs) * population.estimate(inputs, VCO2) / population.estimate(inputs)
        estimate = self.family.estimate(self.priors, self.fits, inputs, target)
        if self.family is OWN or not self.has_stand_in or not np.isnan(estimate).any():
            return estimate
        return np.where(np.isnan(estimate), OWN.estimate(self.priors, self.fits, inputs, target), estimate)


class Errors(NamedTuple):
    """Mean RMSE over tests that were left out; None while there is no test to leave out."""

    personal: float | None = None
    population: float | None = None
    line: float | None = None

    @classmethod
    def over(cls, tests: Iterable[Iterable[Floats]]) -> "Errors":
        """For each test: what was measured, and then the three estimates."""
        rows = [[rmse(estimate - measured) for estimate in estimates] for measured, *estimates in tests]
        return cls(*map(finite_mean, np.transpose(rows)))


class Score(NamedTuple):
    """Mean RMSE in the target's unit, on the tests learnt and on those left out."""

    target: str
    family: str
    fit_error: float | None
    prediction_error: float | None


class Fold(NamedTuple):
    learnt: list[SmoothedTest]
    left_out: list[SmoothedTest]
    fits: Fits


class PersonalFit:
    def __init__(self, priors: Priors, tests: Sequence[SmoothedTest]) -> None:
        """One of the tests must be sustained. Sprints are learnt from, but not scored."""
        self.priors, self.tests = priors, tests
        self.scored = [test for test in tests if test.is_sustained]
        self.fits = _fit_all(priors, tests)
        self.folds = [Fold(learnt, left, _fit_all(priors, learnt)) for learnt, left in splits(tests)]
        self.model = GasModel(priors, self.fits, self._best_family())

    def _best_family(self) -> Family:
        errors = {name: self._prediction_errors(family, VO2) for name, family in FAMILIES.items()}
        known = np.isfinite(own := errors[OWN.name])
        if known.sum() < CHOICE_TESTS:
            return OWN
        means = {name: np.nan_to_num(each[known], nan=np.inf).mean() for name, each in errors.items()}
        best = min(means, key=means.__getitem__)
        return FAMILIES[best] if means[best] < CHOICE_GAIN * own[known].mean() else OWN

    def _prediction_errors(self, family: Family, target: str) -> Floats:
        left_out = ((fold.fits, test) for fold in self.folds for test in fold.left_out)
        return np.array([self._error(family, fits, test, target) for fits, test in left_out])

    def _error(self, family: Family, fits: Fits, test: SmoothedTest, target: str) -> float:
        if target not in test.measured or not family.fitted(fits, target):
            return np.nan
        return rmse(family.estimate(self.priors, fits, test, target) - test.measured[target])

    def scores(self) -> Iterator[Score]:
        for target, family in models_of():
            if family.fitted(self.fits, target):
                fitted = np.array([self._error(family, self.fits, test, target) for test in self.scored])
                yield Score(
                    target, family.name, finite_mean(fitted), finite_mean(self._prediction_errors(family, target))
                )

    def unseen(self) -> Iterator[tuple[SmoothedTest, GasModel, list[SmoothedTest]]]:
        """Each sustained test, with the model that has not seen it and the tests that it has."""
        for fold in self.folds:
            yield from (
                (test, GasModel(self.priors, fold.fits, self.model.family), fold.learnt) for test in fold.left_out
            )

    @property
    def is_in_use(self) -> bool:
        """Like any other model, the population's must win clearly."""
        own, population, _ = self.errors
        return len(self.scored) < CHOICE_TESTS or not (own and population) or population > CHOICE_GAIN * own

    @cached_property
    def errors(self) -> Errors:
        population = GasModel(self.priors)
        return Errors.over(
            (test.measured[VO2], model.estimate(test), population.estimate(test), line_ml_min(learnt, test))
            for test, model, learnt in self.unseen()
        )


def splits(tests: Sequence[SmoothedTest]) -> Iterator[tuple[list[SmoothedTest], list[SmoothedTest]]]:
    """The tests to learn and those to leave out, so that each sustained one is left out once."""
    sustained = [test for test in tests if test.is_sustained]
    count = min(len(sustained), MAX_FOLDS)
    for first in range(count if count > 1 else 0):
        left_out = sustained[first::count]
        yield [test for test in tests if test not in left_out], left_out


def line_ml_min(learnt: Sequence[SmoothedTest], inputs: Inputs) -> Floats:
    """The baseline: a straight line through recent power."""

    def design(one: Inputs) -> Floats:
        return np.vander(np.where(one.has((POWER,)), one.lag("power", OXYGEN_LAG_S, 0), np.nan), 2)

    rows, vo2_ml_min = np.vstack([design(test) for test in learnt]), np.concatenate([t.measured[VO2] for t in learnt])
    if not (known := np.isfinite(rows[:, 0] + vo2_ml_min)).any():
        return np.full(len(inputs), np.nan)
    return design(inputs) @ np.linalg.lstsq(rows[known], vo2_ml_min[known])[0]


def rmse(errors: Floats) -> float:
    mean_square = finite_mean(errors**2)
    return np.nan if mean_square is None else mean_square**0.5


def finite_mean(values: Floats) -> float | None:
    return float(values[np.isfinite(values)].mean()) if np.isfinite(values).any() else None


def _fit_all(priors: Priors, tests: Sequence[SmoothedTest]) -> Fits:
    return {name: fit for target, family in models_of() for name, fit in family.fit(priors, tests, target).items()}
