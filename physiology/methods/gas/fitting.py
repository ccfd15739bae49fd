"""One test cannot identify a model's weights, so an athlete's are the most probable under a population's prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from physiology.methods.gas.inputs import FIT_STEP_S, TARGET_UNITS, SmoothedTest
from physiology.methods.gas.structures import Response, Structure

MIN_FITTED_S = 200
# Errors stay alike for minutes, so each row counts as if it were far noisier than it is.
ROW_NOISE = 0.42
# Each test counts as this much, or a lab with long protocols would outvote the others.
TEST_ROWS = 120
# Errors beyond this count by their size and not by its square, so that a leaking mask does less harm.
HUBER_LIMIT = 0.15
MAX_STEPS, MAX_HALVINGS, SETTLED_COST = 12, 6, 0.02
# Of the first guess at how riders differ. It is added to the spread found, which a few riders understate.
ADDED_VARIANCE = 0.05


class Belief(NamedTuple):
    mean: Floats
    covariance: Floats


class Prior(NamedTuple):
    # One fit to everybody, which predicts best for a rider without a test
    pooled: Floats
    riders: Belief


class Posterior(NamedTuple):
    belief: Belief
    # Minus the logarithm of the evidence for the structure, up to a constant
    surprise: float


class Data(NamedTuple):
    response: Response
    measured: Floats
    precision: Floats

    @classmethod
    def of(cls, structure: Structure, tests: Sequence[SmoothedTest], target: str, trust: float = 1) -> "Data | None":
        """None where the tests hold too little of this target together with the structure's sensors."""
        every = ((test, test.has((*structure.sensors, target))) for test in tests)
        if not (parts := [(test, rows) for test, rows in every if rows.sum() * FIT_STEP_S >= MIN_FITTED_S]):
            return None
        counts = np.array([rows.sum() for _, rows in parts])
        measured = np.concatenate([test.measured[target][rows] for test, rows in parts]) / TARGET_UNITS[target]
        return cls(structure.response(parts), measured, np.repeat(trust * TEST_ROWS / counts / ROW_NOISE**2, counts))


def most_probable(prior: Belief, data: Data) -> Posterior:
    """Gauss-Newton steps from the prior's mean, each halved until it helps."""
    prior_precision = np.linalg.inv(prior.covariance)

    def judged(weights: Floats) -> tuple[float, Floats]:
        errors, away = data.measured - data.response.output(weights), weights - prior.mean
        near = np.minimum(np.abs(errors), HUBER_LIMIT)
        return float(data.precision @ (near * (np.abs(errors) - near / 2)) + away @ prior_precision @ away / 2), errors

    weights, (cost, errors) = prior.mean, judged(prior.mean)
    for _ in range(MAX_STEPS):
        jacobian = data.response.jacobian(weights)
        weighted = jacobian.T * (data.precision * HUBER_LIMIT / np.maximum(np.abs(errors), HUBER_LIMIT))
        precision = weighted @ jacobian + prior_precision
        step, before = np.linalg.solve(precision, weighted @ errors + prior_precision @ (prior.mean - weights)), cost
        for halvings in range(MAX_HALVINGS):
            if (trial := judged(moved := weights + step / 2**halvings))[0] < cost:
                weights, (cost, errors) = moved, trial
                break
        if before - cost < SETTLED_COST:
            break
    surprise = cost + np.linalg.slogdet(precision @ prior.covariance).logabsdet / 2
    return Posterior(Belief(weights, np.linalg.inv(precision)), surprise)


def fit_prior(structure: Structure, riders: Sequence[Sequence[SmoothedTest]], target: str) -> Prior:
    """The riders' own fits and their spread are found from each other, in two rounds."""
    if (everybody := Data.of(structure, [test for tests in riders for test in tests], target)) is None:
        raise ValueError(f"No test has {target} together with {', '.join(structure.sensors)}.")
    wide, each = Belief(*structure.wide_prior()), [data for own in riders if (data := Data.of(structure, own, target))]
    pooled = most_probable(wide, everybody).belief.mean
    belief = guess = Belief(*structure.riders_guess(pooled))
    for _ in range(2):
        fits = np.array([most_probable(belief, data).belief.mean for data in each])
        belief = Belief(fits.mean(axis=0), np.cov(fits.T, ddof=0) + ADDED_VARIANCE * guess.covariance)
    return Prior(pooled, belief)
