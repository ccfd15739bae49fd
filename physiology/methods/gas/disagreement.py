"""Finding a test that the athlete's others cannot explain, as when a mask leaks."""

from collections.abc import Sequence

import numpy as np

from athletes.recordings.signals import window_means
from physiology.methods.gas.families import OWN, Fits, Priors
from physiology.methods.gas.inputs import FIT_STEP_S, POWER, VO2, SmoothedTest
from physiology.methods.gas.personal import splits

WORST_S = 120
# A leak reads low, while a test that is harder than those learnt often reads somewhat high.
AGREEING_ML_MIN = (-500, 1000)
# How many times as far off as the others a test must be
ODD_RATIO = 1.5


def disagreements_ml_min(priors: Priors, tests: Sequence[SmoothedTest]) -> dict[SmoothedTest, float]:
    """With measured minus predicted VO2 in their worst two minutes.

    An odd test spoils the predictions of the rest, so those are judged again without it. Two tests are equally far
    from each other, so the population's model says which of them is the odd one.
    """
    worst = _left_out_ml_min(priors, tests)
    suspects = {test: error for test, error in worst.items() if not AGREEING_ML_MIN[0] < error < AGREEING_ML_MIN[1]}
    if not suspects:
        return {}
    suspect = max(suspects, key=lambda test: suspects[test] / AGREEING_ML_MIN[suspects[test] > 0])
    rest = [test for test in tests if test is not suspect]
    if len(worst) == 2:
        own, *others = (_worst_ml_min(priors, {}, test) for test in (suspect, *(one for one in rest if one in worst)))
    else:
        own, others = suspects[suspect], list(_left_out_ml_min(priors, rest).values())
    if abs(own) <= ODD_RATIO * np.median(np.abs(others)):
        return {}
    return {suspect: suspects[suspect]} | disagreements_ml_min(priors, rest)


def _left_out_ml_min(priors: Priors, tests: Sequence[SmoothedTest]) -> dict[SmoothedTest, float]:
    """Heart rate alone predicts too poorly to judge a test by."""
    judged = [test for test in tests if POWER in test.samples]
    folds = ((OWN.fit(priors, learnt, VO2), left_out) for learnt, left_out in splits(judged))
    return {test: _worst_ml_min(priors, fits, test) for fits, left_out in folds for test in left_out}


def _worst_ml_min(priors: Priors, fits: Fits, test: SmoothedTest) -> float:
    errors_ml_min = test.measured[VO2] - OWN.estimate(priors, fits, test)
    means = window_means(np.nan_to_num(errors_ml_min), WORST_S // FIT_STEP_S)
    return float(means[np.abs(means).argmax()])
