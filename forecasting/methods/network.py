"""The heart-rate LSTM.

It runs once along the ride. At any step, a few small heads join its state with the road ahead and the planned power.
Each gives the 10%, 50% and 90% quantiles of the change in heart rate at each horizon, and their mean is the forecast.
"""

import copy
from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from athletes.recordings.samples import RIDE_CHANNELS, Floats
from forecasting.methods.steps import HORIZONS_S, PLAN_LAGS_S, WIDTHS, Steps, columns
from physiology.methods.networks import load_weights

POPULATION_WEIGHTS = Path(__file__).with_name("population.safetensors")
QUANTILES = (0.1, 0.5, 0.9)
STATE_SIZE = 24
HEADS, HEAD_SIZE = 4, 96
CHANGE_SCALE_BPM = 15
SENSORS = ("heart", "power", "cadence", "speed", "stopped", "slope")
PAST_SIZE = sum(WIDTHS[sensor] + 1 for sensor in SENSORS) + WIDTHS["state"]
AHEAD_SIZE = WIDTHS["road"] + 1 + WIDTHS["plan"] + 2 * len(HORIZONS_S)


class Heads(nn.Module):
    """Independent networks side by side in the same tensors, so that any number take one matrix product a layer."""

    def __init__(self, weights: Iterable[Tensor], biases: Iterable[Tensor]) -> None:
        super().__init__()
        self.weights, self.biases = nn.ParameterList(weights), nn.ParameterList(biases)

    @classmethod
    def untrained(cls) -> "Heads":
        sizes = (STATE_SIZE + PAST_SIZE + AHEAD_SIZE, HEAD_SIZE, HEAD_SIZE, len(HORIZONS_S) * len(QUANTILES))
        weights = [torch.randn(HEADS, inputs, outputs) / (3 * inputs) ** 0.5 for inputs, outputs in pairwise(sizes)]
        return cls(weights, [torch.zeros(HEADS, 1, outputs) for outputs in sizes[1:]])

    def repeated(self, times: int) -> "Heads":
        return self._each_layer(lambda layer: layer.repeat(times, 1, 1))

    def group(self, number: int) -> "Heads":
        """One of the repeats."""
        return self._each_layer(lambda layer: layer[number * HEADS : (number + 1) * HEADS].clone())

    def _each_layer(self, change: Callable[[Tensor], Tensor]) -> "Heads":
        return Heads(*([change(layer.detach()) for layer in layers] for layers in (self.weights, self.biases)))

    def forward(self, features: Tensor) -> Tensor:
        """From (head, row, feature), or (row, feature) for all, to (head, row, horizon, quantile) in bpm."""
        values = features.expand(len(self.weights[0]), -1, -1)
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = torch.baddbmm(bias, nn.functional.silu(values) if layer else values, weight)
        below, median, above = values.unflatten(-1, (len(QUANTILES), -1)).unbind(-2)
        softplus = nn.functional.softplus
        return CHANGE_SCALE_BPM * torch.stack([median - softplus(below), median, median + softplus(above)], dim=-1)


class Forecaster(nn.Module):
    shrink: Tensor
    band: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(PAST_SIZE, STATE_SIZE, batch_first=True)
        self.heads = Heads.untrained()
        self.register_buffer("format_version", torch.tensor(1))
        # Calibration per horizon, without and with a plan: how much of the change to keep, and the band's stretch.
        self.register_buffer("shrink", torch.ones(2, len(HORIZONS_S)))
        self.register_buffer("band", torch.ones(2, len(HORIZONS_S)))

    def features(self, steps: Tensor, asked: slice) -> Tensor:
        """What the heads read at the steps asked for: from (ride, step, column) to (ride, step, feature).

        The last features say which horizons have a plan.
        """
        past = _encode_past(steps)
        state, _ = self.lstm(past)
        return torch.cat([state[:, asked], past[:, asked], _encode_ahead(steps[:, asked])], dim=-1)

    @torch.no_grad()
    def forward(self, features: Tensor) -> Tensor:
        """The calibrated change in bpm: from (row, feature) to (row, horizon, quantile)."""
        change = self.heads(features).mean(dim=0)
        planned, median = features[:, -len(HORIZONS_S) :] > 0, change[..., 1:2]
        shrink, band = (torch.where(planned, both[1], both[0])[..., None] for both in (self.shrink, self.band))
        return shrink * median + band * (change - median)

    @torch.no_grad()
    def forecast_bpm(self, steps: Steps, asked: slice = slice(None)) -> Floats:
        """As (step, horizon, low/middle/high); NaN until the first heart rate is known."""
        rows = torch.from_numpy(steps)
        heart_bpm = current_bpm(rows[asked])[..., None] + self(self.features(rows[None], asked)[0])
        return heart_bpm.clamp(*RIDE_CHANNELS["heart_rate_bpm"]).numpy().astype(np.float64)

    def on(self, device: torch.device) -> "Forecaster":
        moved = copy.deepcopy(self).to(device)
        moved.lstm.flatten_parameters()
        return moved

    def with_heads(self, heads: Heads) -> "Forecaster":
        """Not yet calibrated, and sharing this LSTM."""
        network = copy.deepcopy(self, {id(self.lstm): self.lstm, id(self.heads): heads})
        network.shrink, network.band = torch.ones_like(self.shrink), torch.ones_like(self.band)
        return network


@cache
def population_forecaster() -> Forecaster:
    return load_weights(Forecaster(), POPULATION_WEIGHTS.read_bytes())


def current_bpm(steps: Tensor) -> Tensor:
    return steps[..., columns("heart")][..., :1]


def change_bpm(steps: Tensor) -> Tensor:
    """What happened, at each horizon."""
    return steps[..., columns("target")] - current_bpm(steps)


def is_planned(steps: Tensor) -> Tensor:
    return ~steps[..., columns("plan")][..., :: len(PLAN_LAGS_S)].isnan()


def _effort(power_w: Tensor) -> Tensor:
    return (power_w.clamp(min=0) + 50).sqrt() / 4 - 3.5


def _encode_past(steps: Tensor) -> Tensor:
    heart, power, cadence, speed, stopped, slope = (steps[..., columns(sensor)] for sensor in SENSORS)
    now = heart[..., :1]
    sensors = [
        torch.cat([(now - 135) / 25, (heart[..., 1:2] - now) / 40, (heart[..., 2:] - now) / 12], dim=-1),
        _effort(power),
        cadence / 50 - 1,
        1.5 * speed.clamp(0, 25).sqrt() - 3.5,
        2 * stopped,
        2.5 * slope,
    ]
    known = [~sensor[..., :1].isnan() for sensor in sensors]
    return torch.cat([*sensors, *known, steps[..., columns("state")]], dim=-1).nan_to_num(0.0)


def _encode_ahead(steps: Tensor) -> Tensor:
    to_end, stretches = steps[..., columns("road")].tensor_split([1], dim=-1)
    planned = _effort(steps[..., columns("plan")]).unflatten(-1, (len(HORIZONS_S), -1))
    so_far = _effort(steps[..., columns("power")][..., None, : len(PLAN_LAGS_S)])
    road = [2 * (1 - to_end), ~to_end.isnan(), 2 * stretches]
    plan = [(planned - so_far).flatten(-2), planned[..., 1], is_planned(steps)]
    return torch.cat([*road, *plan], dim=-1).nan_to_num(0.0)
