"""The served AO20: the gas model's 20 s mean, times a small correction that is learnt on the hardest windows.

With a dozen riders to learn from, a ridge regression on two inputs carries over to new ones better than an LSTM.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats, Integers
from athletes.recordings.signals import window_means
from physiology.methods.ao20.published import WINDOW_S
from physiology.methods.gas.inputs import HEART_RATE, POWER, VO2, Inputs, SmoothedTest
from physiology.methods.gas.personal import GasModel, PersonalFit, line_ml_min

# A window is hard if its estimate is within this share of the effort's highest.
HARD_SHARE = 0.85
# In riders: how much evidence it takes to move the level, and each input's weight, half of the way
SHRINKING = np.diag([0.01, 1.0, 1.0])


class Peak(NamedTuple):
    time_s: int
    ao20_ml_min: int


class Effort:
    """Each 20 s window of a recording, by its first sample."""

    def __init__(self, inputs: Inputs, vo2_ml_min: Floats) -> None:
        self.inputs, self.base_ml_min = inputs, window_means(vo2_ml_min, WINDOW_S)
        self.hard = np.flatnonzero(self.base_ml_min > HARD_SHARE * np.nanmax(self.base_ml_min, initial=0))

    @classmethod
    def of(cls, model: GasModel, test: SmoothedTest) -> "Effort":
        return cls(test.unsmoothed, model.estimate(test.unsmoothed))

    def measured_ml_min(self, starts: Integers) -> Floats:
        return window_means(self.inputs.samples[VO2], WINDOW_S)[starts]

    def design(self, starts: Integers) -> Floats:
        """A low heart rate at ease goes with a large body, and a long effort with a slow rise in VO2."""
        samples, middles = self.inputs.samples, starts + WINDOW_S // 2
        design = np.column_stack([np.ones(len(starts)), np.zeros((len(starts), 2))])
        if HEART_RATE in samples:
            design[:, 1] = (np.nanpercentile(samples[HEART_RATE], 5) - 90) / 20
        if POWER in samples:
            long, short = (self.inputs.lag("power", lag_s, 0)[middles] for lag_s in (500, 40))
            design[:, 2] = (long / (short + 0.2) - 0.6) / 0.2
        return design.clip(-2, 2)

    def ao20_ml_min(self, weights: Floats, starts: Integers) -> Floats:
        return self.base_ml_min[starts] * np.exp(self.design(starts) @ weights)

    def beside_measured(self, weights: Floats) -> Floats:
        """Rows of the measured and the estimated AO20 of the hard windows."""
        return np.array([self.measured_ml_min(self.hard), self.ao20_ml_min(weights, self.hard)])

    def peak(self, weights: Floats) -> Peak | None:
        if not len(self.hard):
            return None
        estimates = self.ao20_ml_min(weights, self.hard)
        return Peak(
            int(self.inputs.samples.time_s[self.hard[estimates.argmax()] + WINDOW_S // 2]), round(estimates.max())
        )


def fit_correction(model: GasModel, riders: Sequence[Sequence[SmoothedTest]]) -> Floats:
    """Each rider counts the same, and each of their sustained tests."""
    squares, products = SHRINKING.copy(), np.zeros(len(SHRINKING))
    for tests in riders:
        efforts = [Effort.of(model, test) for test in tests if test.is_sustained]
        for effort in efforts:
            ratios = np.log(effort.measured_ml_min(effort.hard) / effort.base_ml_min[effort.hard])
            if (known := np.isfinite(ratios)).any():
                design, weight = effort.design(effort.hard[known]), 1 / known.sum() / len(efforts)
                squares += weight * design.T @ design
                products += weight * design.T @ ratios[known]
    return np.linalg.solve(squares, products).astype(float)


def unseen_windows(fit: PersonalFit, population: Floats) -> Iterator[tuple[SmoothedTest, Floats]]:
    """For the hard windows of each left-out test: AO20 as measured, and by each of the models in `Errors.over`."""
    for test, model, learnt in fit.unseen():
        own, shared = Effort.of(model, test), Effort.of(GasModel(fit.priors), test)
        estimates = (
            shared.ao20_ml_min(population, own.hard),
            window_means(line_ml_min(learnt, test.unsmoothed), WINDOW_S)[own.hard],
        )
        yield test, np.array([*own.beside_measured(fit_correction(model, [learnt])), *estimates])
