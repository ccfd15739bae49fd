"""Scores of the gas models: as their paper scores them, and on riders whom no prior has seen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path, PurePosixPath

import numpy as np

from athletes.recordings.datasets import lab_riders
from athletes.recordings.samples import Floats
from athletes.recordings.signals import smoothed
from physiology.methods.gas.families import FAMILIES, OWN, Priors, fit_priors, key, models_of
from physiology.methods.gas.fitting import Belief, Prior
from physiology.methods.gas.inputs import HEART_RATE, VCO2, VO2, SmoothedTest
from physiology.methods.gas.personal import GasModel, PersonalFit, finite_mean, line_ml_min, rmse

# By the rider's folder, whose parent is the study, and then by the test's name
Riders = Mapping[str, Mapping[str, SmoothedTest]]
Row = tuple[str, dict[str, float]]
# A rider, the other riders' tests, and the priors from those
Fold = tuple[str, list[list[SmoothedTest]], Priors]

RAMP = "ramp"
FIGURES = ("fit_rmse", "fit_mape_pct", "prediction_rmse", "prediction_mape_pct")
# The paper's Tables 1 and 2, on its own five riders, in ml/min and bpm. Its dynamic model has two unpublished
# parameters more than ours; without them it gives 230 and 370 for VO2.
PAPER: dict[tuple[str, str], tuple[float | None, ...]] = {
    (VO2, "dynamic"): (90, 3.1, 300, 8.8),
    (VCO2, "dynamic"): (120, 4.7, 410, 12.6),
    (HEART_RATE, "dynamic"): (4.55, 2.5, 7.46, 4.4),
    (VO2, "wiener-power"): (60, 1.8, 270, 7.5),
    (VO2, "wiener-heart-rate"): (90, 2.8, 340, 10.0),
    (VO2, "wiener-both"): (40, 1.3, 280, 8.4),
    (VCO2, "wiener-power"): (80, 2.9, 440, 14.2),
    (VCO2, "wiener-heart-rate"): (70, 2.5, 430, 13.3),
    (VCO2, "wiener-both"): (40, 1.6, 640, 17.6),
    (HEART_RATE, "wiener-power"): (None, 0.9, None, 4.8),
}


class Means:
    """Over the tests of each study, and then over the studies."""

    def __init__(self) -> None:
        self._values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, rider: str, name: str, value: float | None) -> None:
        if value is not None and np.isfinite(value):
            self._values[name][study_of(rider)].append(value)

    def row(self) -> dict[str, float]:
        return {name: float(np.mean([np.mean(v) for v in each.values()])) for name, each in self._values.items()}


def read_riders(folder: Path) -> Riders:
    return {
        rider: {name: SmoothedTest(test) for name, test in tests.items()} for rider, tests in lab_riders(folder).items()
    }


def study_of(rider: str) -> str:
    return str(PurePosixPath(rider).parent)


def published_rows(riders: Riders) -> Iterator[Row]:
    """Without a population: each model is fitted on one test, and predicts each of the rider's others."""
    for target, family in models_of():
        if family is OWN:
            continue
        orders = {key(order, target): Belief(*order.wide_prior()) for order in family.stages[0]}
        priors = {name: Prior(wide.mean, wide) for name, wide in orders.items()}
        studies: dict[str, Means] = defaultdict(Means)
        for rider, tests in riders.items():
            every = {test: family.fit(priors, [test], target, trust=100) for test in _sustained(tests)}
            fits = {test: fit for test, fit in every.items() if fit}
            for learnt, test in [*zip(fits, fits, strict=True), *permutations(fits, 2)]:
                errors = family.estimate(priors, fits[learnt], test, target) - test.measured[target]
                kind, means = "fit" if test is learnt else "prediction", studies[study_of(rider)]
                means.add(rider, f"{kind}_rmse", rmse(errors))
                means.add(rider, f"{kind}_mape_pct", finite_mean(100 * np.abs(errors) / test.measured[target]))
        paper = dict(zip(FIGURES, PAPER.get((target, family.name), ()), strict=False))
        if paper:
            yield f"{target}, {family.name}, the paper", {name: v for name, v in paper.items() if v is not None}
        yield from ((f"{target}, {family.name}, {study}", means.row()) for study, means in studies.items())


def without_each(riders: Riders) -> list[Fold]:
    if len(riders) < 2:
        raise ValueError("Leaving a rider out takes two riders.")
    others = {rider: [list(tests.values()) for name, tests in riders.items() if name != rider] for rider in riders}
    return [(rider, tests, fit_priors(tests)) for rider, tests in others.items()]


def left_out_rows(riders: Riders, folds: Sequence[Fold]) -> Iterator[Row]:
    """RMSE in ml/min. What is served includes its choice of model, which sees only the tests learnt."""
    rows: dict[str, Means] = defaultdict(Means)
    for rider, others, priors in folds:
        for design, learnt, unseen in _designs(riders[rider]):
            fit = PersonalFit(priors, learnt) if learnt else None
            served = fit.model if fit and fit.is_in_use else GasModel(priors)
            models = {"served": served} | {n: GasModel(priors, fit.fits if fit else {}, f) for n, f in FAMILIES.items()}
            for test in unseen:
                line = line_ml_min(learnt or [one for tests in others for one in tests], test.unsmoothed)
                rows[f"{VO2}, a line through power"].add(rider, design, _error_ml_min(line, test, VO2))
                for target in (VO2, VCO2):
                    for name, model in models.items():
                        estimate = model.estimate(test.unsmoothed, target)
                        rows[f"{target}, {name}"].add(rider, design, _error_ml_min(estimate, test, target))
    return ((name, means.row()) for name, means in sorted(rows.items(), reverse=True) if means.row())


def _designs(tests: Mapping[str, SmoothedTest]) -> Iterator[tuple[str, list[SmoothedTest], list[SmoothedTest]]]:
    """Its name, the tests learnt and the tests scored."""
    sustained = _sustained(tests)
    yield "no_test", [], sustained
    for test in sustained if len(sustained) > 1 else ():
        rest = [other for other in sustained if other is not test]
        yield "one_test", [test], rest
        if test is tests.get(RAMP):
            yield "the_ramp", [test], rest
        yield "other_tests", [other for other in tests.values() if other is not test], [test]


def _sustained(tests: Mapping[str, SmoothedTest]) -> list[SmoothedTest]:
    return [test for test in tests.values() if test.is_sustained]


def _error_ml_min(estimate_ml_min: Floats, test: SmoothedTest, target: str) -> float:
    return rmse(smoothed(estimate_ml_min - test.samples[target]))
