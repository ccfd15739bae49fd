"""What each model of heart rate is linear in, as tables of (second, term). The first term is always 1."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from athletes.recordings.samples import Floats, Integers, Samples
from athletes.recordings.signals import held, lagged

LAGS_S = (10, 30, 90, 300, 1200)
MOVING_LAGS_S = (30, 300)
RIDDEN_LAGS_S = (1080, 7200)
UNIT_W, HIGHEST_W = 200, 1000
# Squares stop growing here, or one sprint would outweigh a ride.
HIGHEST_SQUARED_W = 600
MOVING_M_S = 0.5
FORMULA_WINDOWS_S = (15, 30, 60, 120, 240)
# Of the formula's terms: 1, and the mean power of two minutes with its logarithm
CURVE_COLUMNS = [0, 10, 11]


class Model(NamedTuple):
    name: str
    label: str
    # From (a ride, which of its samples)
    terms: Callable[[Samples, Integers], Floats]
    # From (power in W, seconds that it has been held from rest), which broadcast
    steady_terms: Callable[[Floats, Floats], Floats]


def _own_terms(samples: Samples, rows: Integers) -> Floats:
    power_w, at = _power_w(samples).clip(max=HIGHEST_W), samples.timeline_index[rows]

    def lags(values: Floats, lags_s: tuple[int, ...]) -> Floats:
        return np.array([lagged(values, lag_s)[at] for lag_s in lags_s])

    moving = lags(_is_moving(samples, power_w), MOVING_LAGS_S)
    return _own_table(lags(power_w / UNIT_W, LAGS_S), lags(_square(power_w), LAGS_S), moving, rows)


def _own_steady_terms(power_w: Floats, held_s: Floats) -> Floats:
    power_w, held_s = np.broadcast_arrays(np.minimum(power_w, HIGHEST_W), held_s)
    risen = _risen(held_s, LAGS_S)
    return _own_table(risen * power_w / UNIT_W, risen * _square(power_w), _risen(held_s, MOVING_LAGS_S), held_s)


def _own_table(power: Floats, square: Floats, moving: Floats, ridden_s: Floats | Integers) -> Floats:
    """Bending power both before and after the lag tells a surging effort from an even one of the same mean."""
    bent = [np.sqrt(power), _square(power * UNIT_W), square, np.sqrt(square)]
    return np.vstack([np.ones(len(ridden_s)), power, *bent, moving, _risen(ridden_s, RIDDEN_LAGS_S)]).T


def _formula_terms(samples: Samples, rows: Integers) -> Floats:
    power_w, end = _power_w(samples), samples.timeline_index[rows] + 1
    start = np.maximum(end - np.array(FORMULA_WINDOWS_S)[:, None], 0)
    totals = (np.append(0, np.cumsum(values)) for values in (power_w, power_w**2))
    mean_w, mean_square = ((total[end] - total[start]) / (end - start) for total in totals)
    return _formula_table(mean_w, np.sqrt(np.maximum(mean_square - mean_w**2, 0)))


def _formula_steady_terms(power_w: Floats, held_s: Floats) -> Floats:
    """At constant power the formula collapses to a + b·P + c·log(P + 1), however long it is held."""
    mean_w = np.tile(np.broadcast_arrays(power_w, held_s)[0], (len(FORMULA_WINDOWS_S), 1))
    return _formula_table(mean_w, np.zeros(mean_w.shape))


def _formula_table(mean_w: Floats, sd_w: Floats) -> Floats:
    """From the mean and the standard deviation of power, as (window, second)."""
    terms = (term for window in zip(mean_w, np.log1p(mean_w), sd_w, strict=True) for term in window)
    return np.array([np.ones(mean_w.shape[1]), *terms]).T


def _power_w(samples: Samples) -> Floats:
    return np.nan_to_num(held(samples.on_timeline("power_w", paused=0)))


def _is_moving(samples: Samples, power_w: Floats) -> Floats:
    """Coasting keeps the heart rate higher than standing does. Where speed is unknown, only a pause is a stop."""
    speed_m_s = samples["speed_m_s"] if "speed_m_s" in samples else np.diff(samples["distance_m"], prepend=np.nan)
    moving = np.zeros(len(power_w))
    moving[samples.timeline_index] = ~(speed_m_s <= MOVING_M_S)
    return np.maximum(moving, power_w > 0)


def _square(power_w: Floats) -> Floats:
    return (np.minimum(power_w, HIGHEST_SQUARED_W) / UNIT_W) ** 2


def _risen(after_s: Floats | Integers, lags_s: tuple[int, ...]) -> Floats:
    return -np.expm1(-after_s / np.array(lags_s)[:, None])


OWN = Model("pulseline", "Pulseline", _own_terms, _own_steady_terms)
FORMULA = Model("formula", "Published formula", _formula_terms, _formula_steady_terms)
CURVE = Model(
    "curve",
    "Published curve",
    lambda samples, rows: _formula_terms(samples, rows)[:, CURVE_COLUMNS],
    lambda power_w, held_s: _formula_steady_terms(power_w, held_s)[:, CURVE_COLUMNS],
)
MODELS = {model.name: model for model in (OWN, FORMULA, CURVE)}


def term_count(model: Model) -> int:
    return model.steady_terms(np.zeros(1), np.zeros(1)).shape[1]
