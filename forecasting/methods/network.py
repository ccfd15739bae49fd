"""The heart-rate LSTM.

It runs once along the ride. At any step, a small head joins its state with the road ahead and the planned power, and
gives the 10%, 50% and 90% quantiles of the change in heart rate at each horizon.
"""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from athletes.recordings.samples import RIDE_CHANNELS, Floats
from forecasting.methods.steps import HORIZONS_S, PLAN_LAGS_S, WIDTHS, Steps, columns
from physiology.methods.networks import load_weights

POPULATION_WEIGHTS = Path(__file__).with_name("population.safetensors")
QUANTILES = (0.1, 0.5, 0.9)
STATE_SIZE = 64
HEAD_SIZE = 96
CHANGE_SCALE_BPM = 15
SENSORS = ("heart", "power", "cadence", "speed", "climb")
PAST_SIZE = sum(WIDTHS[sensor] + 1 for sensor in SENSORS) + WIDTHS["state"]
AHEAD_SIZE = 2 * WIDTHS["road"] + WIDTHS["plan"] + len(HORIZONS_S)


class Forecaster(nn.Module):
    shrink: Tensor
    band: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(PAST_SIZE, STATE_SIZE, batch_first=True)
        self.head = nn.Sequential(
            nn.Linear(STATE_SIZE + PAST_SIZE + AHEAD_SIZE, HEAD_SIZE),
            nn.SiLU(),
            nn.Linear(HEAD_SIZE, HEAD_SIZE),
            nn.SiLU(),
            nn.Linear(HEAD_SIZE, len(HORIZONS_S) * len(QUANTILES)),
        )
        self.register_buffer("format_version", torch.tensor(1))
        # Calibration per horizon, without and with a plan: how much of the change to keep, and the band's stretch.
        self.register_buffer("shrink", torch.ones(2, len(HORIZONS_S)))
        self.register_buffer("band", torch.ones(2, len(HORIZONS_S)))

    def forward(self, steps: Tensor, asked: slice = slice(None)) -> Tensor:
        """Uncalibrated change in bpm at the steps asked for, as (ride, step, horizon, quantile)."""
        past = _encode_past(steps)
        state, _ = self.lstm(past)
        joined = torch.cat([state[:, asked], past[:, asked], _encode_ahead(steps[:, asked])], dim=-1)
        below, median, above = self.head(joined).unflatten(-1, (len(HORIZONS_S), -1)).unbind(-1)
        softplus = nn.functional.softplus
        return CHANGE_SCALE_BPM * torch.stack([median - softplus(below), median, median + softplus(above)], dim=-1)

    @torch.no_grad()
    def forecast_bpm(self, steps: Steps, asked: slice = slice(None)) -> Floats:
        """Calibrated heart rate as (step, horizon, low/middle/high); NaN until the first heart rate is known."""
        rows = torch.from_numpy(steps).to(self.band.device)
        change = self(rows[None], asked)[0]
        planned, median = is_planned(rows[asked]), change[..., 1:2]
        shrink, band = (torch.where(planned, both[1], both[0])[..., None] for both in (self.shrink, self.band))
        heart_bpm = current_bpm(rows[asked])[..., None] + shrink * median + band * (change - median)
        return heart_bpm.clamp(*RIDE_CHANNELS["heart_rate_bpm"]).cpu().numpy().astype(np.float64)


@cache
def population_forecaster() -> Forecaster:
    return load_weights(Forecaster(), POPULATION_WEIGHTS.read_bytes())


def current_bpm(steps: Tensor) -> Tensor:
    return steps[..., columns("heart")][..., :1]


def is_planned(steps: Tensor) -> Tensor:
    return ~steps[..., columns("plan")][..., :: len(PLAN_LAGS_S)].isnan()


def without_plan(steps: Steps) -> Steps:
    unplanned = steps.copy()
    unplanned[:, columns("plan")] = np.nan
    return unplanned


def _effort(power_w: Tensor) -> Tensor:
    return (power_w.clamp(min=0) + 50).sqrt() / 4 - 3.5


def _encode_past(steps: Tensor) -> Tensor:
    heart, power, cadence, speed, climb = (steps[..., columns(sensor)] for sensor in SENSORS)
    now = heart[..., :1]
    sensors = [
        torch.cat([(now - 135) / 25, (heart[..., 1:2] - now) / 40, (heart[..., 2:] - now) / 12], dim=-1),
        _effort(power),
        cadence / 50 - 1,
        speed / 4 - 1.5,
        (5 * climb).clamp(-3, 3),
    ]
    known = [~sensor[..., :1].isnan() for sensor in sensors]
    return torch.cat([*sensors, *known, steps[..., columns("state")]], dim=-1).nan_to_num(0.0)


def _encode_ahead(steps: Tensor) -> Tensor:
    road = steps[..., columns("road")]
    planned = _effort(steps[..., columns("plan")]).unflatten(-1, (len(HORIZONS_S), -1))
    so_far = _effort(steps[..., columns("power")][..., None, : len(PLAN_LAGS_S)])
    change = (planned - so_far).flatten(-2)
    return torch.cat([(road / 4).clamp(-3, 3), ~road.isnan(), change, is_planned(steps)], dim=-1).nan_to_num(0.0)
