"""Scores of AO20: on the paper's windows beside its figures, and on the hardest part of new riders' tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from athletes.metrics.lab import peak_vo2_ml_min
from athletes.metrics.zones import ASSUMED_RESTING_BPM
from athletes.recordings.samples import Floats, Samples
from physiology.methods import vo2max
from physiology.methods.ao20 import published
from physiology.methods.ao20.served import Effort, fit_correction, unseen_windows
from physiology.methods.gas.evaluation import RAMP, Fold, Means, Riders, Row
from physiology.methods.gas.inputs import HEART_RATE, Inputs, SmoothedTest
from physiology.methods.gas.personal import Errors, GasModel, PersonalFit, rmse

# Its RMSEs of 0.1961 and 0.3725 are in standard deviations of AO20, which is about 621 ml/min.
PAPER = {
    "LSTM": {"rmse_ml_min": 122, "mape_pct": 2.47, "r2": 0.9693},
    "linear": {"rmse_ml_min": 231, "mape_pct": 4.68, "r2": 0.8621},
}
MIN_WINDOWS = 50


def plateau_tests(riders: Riders) -> dict[str, list[Samples]]:
    """Of the riders whose power was set by an ergometer, so that it has plateaus."""
    tests = {
        rider: [
            test.samples for test in own.values() if test.is_sustained and len(published.plateau_starts(test.samples))
        ]
        for rider, own in riders.items()
    }
    return {rider: own for rider, own in tests.items() if own}


def all_windows(riders: Riders) -> published.Windows:
    tests = [test for own in plateau_tests(riders).values() for test in own]
    if not tests or len((windows := published.plateau_windows(tests)).sensors) < MIN_WINDOWS:
        raise ValueError("The paper's windows need tests that hold their highest power for a minute or more.")
    return windows


def published_rows(riders: Riders, device: torch.device, epochs: int) -> Iterator[Row]:
    learnt, checked, scored = published.random_split(all_windows(riders), (0.6, 0.2, 0.2))
    yield from ((f"random split, {name}, the paper", row) for name, row in PAPER.items())
    for name, estimate in _estimates(learnt, checked, scored, device, epochs).items():
        yield f"random split, {name}", _figures(estimate, scored.ao20_ml_min)
    pairs, tests = defaultdict(list), plateau_tests(riders)
    for rider, own in tests.items() if len(tests) > 1 else ():
        others = published.plateau_windows([test for name in tests if name != rider for test in tests[name]])
        scored, (learnt, checked) = published.plateau_windows(own), published.random_split(others, (0.8, 0.2))
        for name, estimate in _estimates(learnt, checked, scored, device, epochs).items():
            pairs[name].append((estimate, scored.ao20_ml_min))
    yield from ((f"rider left out, {name}", _figures(*np.hstack(each))) for name, each in pairs.items())


def served_rows(riders: Riders, folds: Sequence[Fold]) -> Iterator[Row]:
    """With the priors and the correction refitted without each rider."""
    plateaus, hardest, peaks, efforts = [], defaultdict[str, Means](Means), [], []
    for rider, others, priors in folds:
        model, tests = GasModel(priors), riders[rider]
        weights = fit_correction(model, others)
        for name, test in tests.items():
            if not test.is_sustained:
                continue
            effort, starts = Effort.of(model, test), published.plateau_starts(test.samples)
            plateaus.append((effort.ao20_ml_min(weights, starts), effort.measured_ml_min(starts)))
            errors_ml_min = np.subtract(*effort.beside_measured(weights))
            hardest["served"].add(rider, "no_test", rmse(errors_ml_min))
            if name == RAMP and (peak := effort.peak(weights)) and (measured := peak_vo2_ml_min(test.samples)):
                peaks.append((peak.ao20_ml_min, measured))
        efforts += _efforts(model, tests.get(RAMP), [test.unsmoothed for name, test in tests.items() if name != RAMP])
        errors = Errors.over(rows for _, rows in unseen_windows(PersonalFit(priors, list(tests.values())), weights))
        hardest["served"].add(rider, "other_tests", errors.personal)
        hardest["a line through power"].add(rider, "other_tests", errors.line)
    if (windows := np.hstack(plateaus)).size:
        yield "rider left out, served", _figures(*windows)
    yield from ((f"hardest windows, {name}", means.row()) for name, means in hardest.items())
    for name, pairs in (("peak of the ramp, served", peaks), ("VO2max from one other effort", efforts)):
        if len(pairs) > 1:
            yield (
                name,
                _figures(*np.transpose(pairs)) | {"bias_pct": 100 * float(np.divide(*np.transpose(pairs)).mean() - 1)},
            )


def _efforts(model: GasModel, ramp: SmoothedTest | None, others: list[Inputs]) -> list[tuple[float, float]]:
    """VO2max as each hard effort shows it, and as the ramp measured it."""
    if ramp is None or HEART_RATE not in ramp.samples or not (measured_ml_min := peak_vo2_ml_min(ramp.samples)):
        return []
    hardest = filter(None, (vo2max.hardest_stretch(inputs.samples, model.estimate(inputs)) for inputs in others))
    shown = (vo2max.shown_ml_min(*one, ASSUMED_RESTING_BPM, np.nanmax(ramp.samples[HEART_RATE])) for one in hardest)
    return [(ml_min, measured_ml_min) for ml_min in shown if ml_min]


def _estimates(
    learnt: published.Windows, checked: published.Windows, scored: published.Windows, device: torch.device, epochs: int
) -> dict[str, Floats]:
    return {
        "LSTM": published.train(learnt, checked, device, epochs=epochs).estimate_ml_min(scored.sensors),
        "linear": published.linear_ml_min(learnt, scored.sensors),
        "a line through power": published.linear_ml_min(learnt, scored.sensors, power_only=True),
    }


def _figures(estimate_ml_min: Floats, measured_ml_min: Floats) -> dict[str, float]:
    errors_ml_min = estimate_ml_min - measured_ml_min
    return {
        "rmse_ml_min": rmse(errors_ml_min),
        "mape_pct": 100 * float(np.mean(np.abs(errors_ml_min) / measured_ml_min)),
        "r2": 1 - float(np.mean(errors_ml_min**2) / measured_ml_min.var()),
        "count": len(errors_ml_min),
    }


def search_rows(riders: Riders, candidates: int, device: torch.device, epochs: int) -> Iterator[Row]:
    """On the paper's training and validation windows."""
    learnt, _ = published.random_split(all_windows(riders), (0.8, 0.2))
    for settings, error_ml_min in published.search(learnt, candidates, device, epochs):
        yield (
            f"search, {', '.join(f'{name} {value}' for name, value in settings._asdict().items())}",
            {"rmse_ml_min": error_ml_min},
        )
