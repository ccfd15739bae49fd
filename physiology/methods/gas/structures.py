"""The two kinds of model: Wiener's, and the two-component dynamic one. Neither can be unstable, whatever the fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from athletes.recordings.samples import Flags, Floats
from athletes.recordings.signals import lagged
from physiology.methods.gas.inputs import DRIVES, POWER, Inputs

KNOTS = np.array([1.0, 2.0, 3.0, 4.0])
WIDE_WEIGHT_SD, WIDE_BEND_SD = 1.0, 0.05
DYNAMIC_STEP_S = 5
# The paper's jump at critical power is spread over a few watts, so that a fit can find its place.
SWITCH_W = 3


class Response(NamedTuple):
    """A model at some rows of some recordings, as functions of its weights."""

    output: Callable[[Floats], Floats]
    jacobian: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Wiener:
    """A linear block and then a piecewise-linear output.

    The block is a transfer function in partial fractions: a weighted sum of first-order lags. So its poles are real and
    stable, and the weights place its zeros.
    """

    # Each drive with its time constants
    lags_s: tuple[tuple[str, tuple[int, ...]], ...]
    delay_s: int = 0

    @cached_property
    def name(self) -> str:
        parts = (f"{drive} through {', '.join(map(str, lags_s))} s" for drive, lags_s in self.lags_s)
        return "; ".join([*parts, f"delay {self.delay_s} s"])

    @cached_property
    def sensors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(sensor for drive, _ in self.lags_s for sensor in DRIVES[drive]))

    def wide_prior(self) -> tuple[Floats, Floats]:
        linear = 1 + sum(len(lags_s) for _, lags_s in self.lags_s)
        deviations = np.repeat([WIDE_WEIGHT_SD, WIDE_BEND_SD], [linear, len(KNOTS)])
        return np.zeros(len(deviations)), np.diag(deviations**2)

    def riders_guess(self, pooled: Floats) -> tuple[Floats, Floats]:
        return pooled, self.wide_prior()[1] / 4

    def response(self, parts: Sequence[tuple[Inputs, Flags]]) -> Response:
        design = np.concatenate([self._design(inputs)[rows] for inputs, rows in parts])

        def output(weights: Floats) -> Floats:
            linear = design @ weights[: -len(KNOTS)]
            return linear + np.maximum(linear[:, None] - KNOTS, 0) @ weights[-len(KNOTS) :]

        def jacobian(weights: Floats) -> Floats:
            above = np.maximum((design @ weights[: -len(KNOTS)])[:, None] - KNOTS, 0)
            return np.hstack([design * (1 + (above > 0) @ weights[-len(KNOTS) :])[:, None], above])

        return Response(output, jacobian)

    def _design(self, inputs: Inputs) -> Floats:
        lags = (inputs.lag(drive, lag_s, self.delay_s) for drive, lags_s in self.lags_s for lag_s in lags_s)
        return np.array([np.ones(len(inputs)), *lags]).T


class Parameters(NamedTuple):
    """In the target's unit, in watts or in seconds."""

    baseline: float
    gain_per_w: float
    ceiling: float
    slow_amplitude: float
    slow_onset_w: float
    slow_decay_w: float
    fast_time_constant_s: float
    fast_delay_s: float
    slow_time_constant_s: float
    slow_delay_s: float


@dataclass(frozen=True)
class Dynamic:
    """The paper's equations. Its weights are the logarithms of `Parameters`, so that no time constant is negative."""

    name = "dynamic"
    sensors = (POWER,)
    TYPICAL = Parameters(0.8, 0.01, 4.5, 0.3, 280, 60, 30, 5, 200, 60)

    def wide_prior(self) -> tuple[Floats, Floats]:
        return np.log(self.TYPICAL), np.eye(len(self.TYPICAL)) * 0.7**2

    def riders_guess(self, pooled: Floats) -> tuple[Floats, Floats]:
        """Not from the pooled fit, which puts the ceiling above everybody, where no rider's fit can find it."""
        return self.wide_prior()

    def response(self, parts: Sequence[tuple[Inputs, Flags]]) -> Response:
        steps = [_step_means(100 * inputs.drive("power")) for inputs, _ in parts]
        # Every test is a row, so that they are filtered in one call.
        power_w = np.array([np.pad(row, (0, max(map(len, steps)) - len(row))) for row in steps])
        test = np.repeat(np.arange(len(parts)), [rows.sum() for _, rows in parts])
        seconds = np.concatenate([inputs.seconds[rows] for inputs, rows in parts])

        def component(amplitude: Floats, time_constant_s: float, delay_s: float) -> Floats:
            state = np.pad(lagged(amplitude, time_constant_s / DYNAMIC_STEP_S), ((0, 0), (1, 0)))
            step = test * state.shape[1] + np.maximum(seconds + 1 - delay_s, 0) / DYNAMIC_STEP_S
            return np.interp(step, np.arange(state.size), state.ravel())

        def output(weights: Floats) -> Floats:
            p = Parameters(*np.exp(weights))
            fast = np.minimum(p.gain_per_w * power_w, p.ceiling - p.baseline)
            below = p.slow_amplitude * np.exp(np.minimum(power_w - p.slow_onset_w, 0) / p.slow_decay_w)
            slow = below + expit((power_w - p.slow_onset_w) / SWITCH_W) * (p.ceiling - p.baseline - fast - below)
            return (
                p.baseline
                + component(fast, p.fast_time_constant_s, p.fast_delay_s)
                + component(slow, p.slow_time_constant_s, p.slow_delay_s)
            )

        def jacobian(weights: Floats) -> Floats:
            moved = np.array([output(weights + nudge) for nudge in 1e-4 * np.eye(len(weights))])
            return (moved - output(weights)).T / 1e-4

        return Response(output, jacobian)


Structure = Wiener | Dynamic


def _step_means(values: Floats) -> Floats:
    return np.pad(values, (0, -len(values) % DYNAMIC_STEP_S), "edge").reshape(-1, DYNAMIC_STEP_S).mean(axis=1)
