"""A fitted model's parameters in words, with their 80% intervals."""

from typing import NamedTuple

import numpy as np

from physiology.methods.drift.fits import BAND_SDS
from physiology.methods.gas.fitting import Belief
from physiology.methods.gas.inputs import HEART_RATE, TARGET_UNITS
from physiology.methods.gas.structures import KNOTS, Structure, Wiener

# In the order of `Parameters`; {} is the target's unit.
DYNAMIC = (
    ("Baseline", "{}"),
    ("Gain", "{} per W"),
    ("Ceiling of the fit, not a measured maximum", "{}"),
    ("Slow component below its onset", "{}"),
    ("Onset of the slow component, not a measured critical power", "W"),
    ("Decay of the slow component", "W"),
    ("Fast time constant", "s"),
    ("Fast delay", "s"),
    ("Slow time constant", "s"),
    ("Slow delay", "s"),
)


class Parameter(NamedTuple):
    name: str
    unit: str
    low: float
    value: float
    high: float


def unit_of(target: str) -> str:
    return "bpm" if target == HEART_RATE else "ml/min"


def parameters(structure: Structure, belief: Belief, target: str) -> list[Parameter]:
    values = belief.mean + np.outer((-1, 0, 1), BAND_SDS * np.sqrt(np.diag(belief.covariance)))
    if isinstance(structure, Wiener):
        lags = [(f"{drive.capitalize()}, {lag_s} s", "{}") for drive, lags_s in structure.lags_s for lag_s in lags_s]
        bends = [(f"Added slope above {knot * TARGET_UNITS[target]:,.0f} {unit_of(target)}", "") for knot in KNOTS]
        labels = (("Constant", "{}"), *lags, *bends)
    else:
        labels, values = DYNAMIC, np.exp(values)
    return [
        Parameter(
            name,
            unit.format(unit_of(target)),
            *(interval * (TARGET_UNITS[target] if "{}" in unit else 1)).round(2).tolist(),
        )
        for (name, unit), interval in zip(labels, values.T, strict=True)
    ]
