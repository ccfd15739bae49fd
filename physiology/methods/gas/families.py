"""The models that can be chosen, and fitting and using them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats
from physiology.methods.gas.fitting import Belief, Data, Prior, fit_prior, most_probable
from physiology.methods.gas.inputs import DRIVES, HEART_RATE, POWER, TARGET_UNITS, VCO2, VO2, Inputs, SmoothedTest
from physiology.methods.gas.structures import Dynamic, Structure, Wiener

# The orders that are searched. The first of each is the population's.
POLES_S = ((15, 45, 200), (25, 150), (10, 25, 60, 150, 500))
DELAYS_S = (0, 10, 20)
OWN_LAGS_S = {
    "power": (15, 40, 120, 500),
    "power²": (20, 200),
    "cadence²": (15, 60),
    "heart": (3, 30, 200),
    "power×heart": (10, 60),
}
OWN_SENSORS = (
    {"power_w", "cadence_rpm", "heart_rate_bpm"},
    {"power_w", "heart_rate_bpm"},
    {"power_w", "cadence_rpm"},
    {"power_w"},
    {"heart_rate_bpm"},
)
RESTING = {VO2: 200, VCO2: 160, HEART_RATE: 30}

# Both are keyed by `key`.
Priors = Mapping[str, Prior]
Fits = Mapping[str, Belief]


class Family(NamedTuple):
    name: str
    label: str
    # For each combination of sensors, best first: the orders to search
    stages: tuple[tuple[Structure, ...], ...]

    def stages_for(self, target: str) -> list[tuple[Structure, ...]]:
        return [orders for orders in self.stages if target not in orders[0].sensors]

    def fit(self, priors: Priors, tests: Sequence[SmoothedTest], target: str, trust: float = 1) -> dict[str, Belief]:
        """For each stage that the tests allow, the order with the most evidence. `trust` weights the tests."""
        fits = {}
        for orders in self.stages_for(target):
            tried = {
                key(order, target): most_probable(priors[key(order, target)].riders, data)
                for order in orders
                if (data := Data.of(order, tests, target, trust))
            }
            if best := min(tried, key=lambda name: tried[name].surprise, default=None):
                fits[best] = tried[best].belief
        return fits

    def fitted(self, fits: Fits, target: str) -> list[tuple[Structure, Belief]]:
        orders = (order for orders in self.stages for order in orders)
        return [(order, fits[key(order, target)]) for order in orders if key(order, target) in fits]

    def estimate(self, priors: Priors, fits: Fits, inputs: Inputs, target: str = VO2) -> Floats:
        """Each row by the first model whose sensors all have a reading there; NaN where there is none."""
        own = [(order, belief.mean) for order, belief in self.fitted(fits, target)]
        shared = [(orders[0], priors[key(orders[0], target)].pooled) for orders in self.stages_for(target)]
        estimate = np.full(len(inputs), np.nan)
        # The population's model of power predicts better than an athlete's own of heart rate alone.
        for structure, weights in sorted(own + shared, key=lambda model: POWER not in model[0].sensors):
            if (rows := np.isnan(estimate) & inputs.has(structure.sensors)).any():
                estimate[rows] = structure.response([(inputs, rows)]).output(weights)
        return np.maximum(estimate * TARGET_UNITS[target], RESTING[target])


def key(structure: Structure, target: str) -> str:
    return f"{target}: {structure.name}"


def _own(sensors: set[str]) -> tuple[Wiener]:
    return (Wiener(tuple((drive, lags_s) for drive, lags_s in OWN_LAGS_S.items() if sensors >= {*DRIVES[drive]})),)


def _searched(name: str, label: str, *drives: str) -> Family:
    orders = (Wiener(tuple(product(drives, [poles_s])), delay_s) for poles_s, delay_s in product(POLES_S, DELAYS_S))
    return Family(name, label, (tuple(orders),))


OWN = Family("pulseline", "Pulseline’s: Wiener, from every sensor", tuple(map(_own, OWN_SENSORS)))
DYNAMIC = Family("dynamic", "Dynamic model, from power", ((Dynamic(),),))
FAMILIES = {
    family.name: family
    for family in (
        OWN,
        DYNAMIC,
        _searched("wiener-power", "Wiener, from power", "power"),
        _searched("wiener-heart-rate", "Wiener, from heart rate", "heart"),
        _searched("wiener-both", "Wiener, from both", "power", "heart"),
        _searched("hammerstein-power", "Hammerstein-Wiener, from power", "power", "power²"),
        _searched("hammerstein-heart-rate", "Hammerstein-Wiener, from heart rate", "heart", "heart²"),
        _searched("hammerstein-both", "Hammerstein-Wiener, from both", "power", "power²", "heart", "heart²"),
        _searched("wiener-cadence", "Wiener, from power and cadence (our extension)", "power", "cadence²"),
    )
}


def models_of() -> Iterator[tuple[str, Family]]:
    return ((target, family) for target in TARGET_UNITS for family in FAMILIES.values() if family.stages_for(target))


def fit_priors(riders: Sequence[Sequence[SmoothedTest]]) -> Priors:
    return {
        key(order, target): fit_prior(order, riders, target)
        for target, family in models_of()
        for orders in family.stages_for(target)
        for order in orders
    }
