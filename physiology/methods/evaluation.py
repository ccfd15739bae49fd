"""Scores of the oxygen models on lab riders that they have not seen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from athletes.recordings.samples import Samples
from physiology.methods import ao20, gas_exchange, wiener

Riders = Mapping[str, Mapping[str, Samples]]


def lab_errors_ml_min(riders: Riders, device: torch.device) -> dict[str, float]:
    """Mean RMSE over sustained tests, with the prior and the network refitted without each rider in turn."""
    errors = defaultdict(list)
    for own, others in gas_exchange.leave_one_out([list(tests.values()) for tests in riders.values()]):
        prior, pooled = wiener.fit_prior(others), [test for tests in others for test in tests]
        for name, error in _rider_errors(own, prior, ao20.pretrain(prior, pooled, device), pooled, device):
            errors[name].append(error)
    return {name: round(float(np.nanmean(np.array(values, dtype=float))), 1) for name, values in sorted(errors.items())}


def _rider_errors(
    own: Sequence[Samples],
    prior: wiener.Prior,
    network: ao20.Corrector,
    pooled: Sequence[Samples],
    device: torch.device,
) -> Iterator[tuple[str, float | None]]:
    for test, rest in gas_exchange.leave_one_out(own):
        if not gas_exchange.is_sustained(test):
            continue
        fits = [("no test", prior.means), ("other tests", wiener.fit(prior, rest))]
        fits += [("one test", wiener.fit(prior, [one])) for one in rest if gas_exchange.is_sustained(one)]
        for gas in (gas for gas in wiener.GASES if gas in test):
            for learnt, weights in fits:
                estimate_ml_min = wiener.estimate_ml_min(weights, test, gas)
                yield f"{gas}, {learnt}", gas_exchange.rmse_ml_min(estimate_ml_min, test, gas)
        windows = ao20.lab_windows(prior.means, test)
        yield "ao20_ml_min, no test", windows.rmse_ml_min(ao20.estimate_ml_min(network, windows))
        yield (
            "ao20_ml_min, no test, uncorrected",
            windows.rmse_ml_min(windows.base_ml_min.double().numpy().mean(axis=1)),
        )
        yield "ao20_ml_min, no test, line", windows.rmse_ml_min(ao20.line_ml_min(pooled, test, windows))
        personal = ao20.held_out_errors(network, prior, rest, test, device)
        yield "ao20_ml_min, other tests", personal.personal
        yield "ao20_ml_min, other tests, line", personal.line
        for learnt, tests in (("no test", pooled), ("other tests", rest)):
            yield f"vo2_ml_min, {learnt}, line", gas_exchange.rmse_ml_min(gas_exchange.line_ml_min(tests, test), test)
