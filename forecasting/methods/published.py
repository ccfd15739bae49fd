"""The network of Gilbert, White, Fu and Schmidt (2022), as published: one for each athlete and horizon.

To forecast n seconds ahead it reads the last n seconds of heart rate and cadence and the gradient of the next n, scaled
to [0, 1], averaged over 5 s, interleaved, and cut into steps of six numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from athletes.recordings.samples import Floats, Integers, Samples
from athletes.recordings.signals import held, recent_means
from forecasting.methods.road import GRID_M, Road
from forecasting.methods.steps import MOVING_M_S

BUCKET_S, STEP_WIDTH, DROPOUT = 5, 6, 0.2
PATIENCE_EPOCHS, LEAST_GAIN_BPM, MAX_EPOCHS = 5, 1.0, 30
VALIDATION_SHARE = 0.1
# The paper names neither. Its batch of one would take days.
BATCH, LEARNING_RATE = 1024, 1e-3
PACE_LAG_S = 120
SHORTEST_HORIZON_S = 120


class Size(NamedTuple):
    layers: int
    units: int
    dense: tuple[int, ...]
    # Between training examples. Longer horizons have longer inputs, and take proportionally fewer.
    every_s: int
    batch: int = BATCH


SIZES = {"full": Size(5, 1000, (800, 300, 300), every_s=1), "small": Size(2, 50, (40, 15, 15), every_s=10, batch=128)}


class Windows(NamedTuple):
    # As (example, bucket, heart rate/cadence/gradient)
    inputs: np.ndarray
    actual_bpm: Floats


class PublishedNetwork(nn.Module):
    lowest: Tensor
    span: Tensor

    def __init__(self, size: Size, inputs: Tensor) -> None:
        """`inputs` are those of the training rides, which set the scale."""
        super().__init__()
        self.lstm = nn.LSTM(STEP_WIDTH, size.units, size.layers, batch_first=True, dropout=DROPOUT)
        hidden = [nn.Sequential(nn.Linear(*pair), nn.ReLU()) for pair in pairwise((size.units, *size.dense))]
        self.dense = nn.Sequential(nn.Dropout(DROPOUT), *hidden, nn.Linear(size.dense[-1], 1))
        self.register_buffer("lowest", inputs.amin(dim=(0, 1)))
        self.register_buffer("span", (inputs.amax(dim=(0, 1)) - self.lowest).clamp(min=1e-6))

    def forward(self, inputs: Tensor) -> Tensor:
        states, _ = self.lstm(((inputs - self.lowest) / self.span).reshape(len(inputs), -1, STEP_WIDTH))
        return self.lowest[0] + self.span[0] * self.dense(states[:, -1])[:, 0]

    @torch.no_grad()
    def forecast_bpm(self, inputs: np.ndarray) -> Floats:
        self.eval()
        batches = torch.from_numpy(inputs).to(self.span.device).split(BATCH)
        return torch.cat([self(batch) for batch in batches]).cpu().double().numpy()


@dataclass(frozen=True)
class Protocol:
    horizon_s: int
    # The paper takes the gradient where the rider turned out to be, which tells how fast they rode. By distance, it is
    # the gradient where their present pace would take them: all that a live forecast can know.
    by_time: bool

    def windows(self, samples: Samples, now_s: Integers) -> Windows:
        """At these seconds of the timeline. Before the ride, its first readings stand in."""
        measured_bpm, distance_m = samples.on_timeline("heart_rate_bpm"), held(samples.on_timeline("distance_m"))
        last_s, seconds = len(measured_bpm) - 1, np.arange(1, self.horizon_s + 1)
        heart_bpm = held(measured_bpm)
        past_s = np.maximum(now_s[:, None] + seconds - self.horizon_s, np.argmax(~np.isnan(heart_bpm)))
        if self.by_time:
            reached_m = distance_m[np.minimum(now_s[:, None] + seconds, last_s)]
        else:
            speed_m_s = np.diff(distance_m, prepend=np.nan)
            (pace_m_s,) = recent_means(np.where(speed_m_s > MOVING_M_S, speed_m_s, np.nan), [PACE_LAG_S])
            reached_m = distance_m[now_s, None] + pace_m_s[now_s, None] * seconds
        series = (heart_bpm[past_s], samples.on_timeline("cadence_rpm")[past_s], _gradients_pct(samples, reached_m))
        shape = (len(now_s), self.horizon_s // BUCKET_S, BUCKET_S)
        inputs = np.stack([np.nan_to_num(values).reshape(shape).mean(axis=2) for values in series], axis=2)
        actual_bpm = np.append(measured_bpm, np.nan)[np.minimum(now_s + self.horizon_s, last_s + 1)]
        return Windows(inputs.astype(np.float32), np.where(np.isnan(measured_bpm[now_s]), np.nan, actual_bpm))

    def examples(self, rides: Sequence[Samples], size: Size) -> Windows:
        every_s = size.every_s * max(self.horizon_s // SHORTEST_HORIZON_S, 1)
        each = (self.windows(ride, np.arange(0, ride.timeline_index[-1], every_s)) for ride in rides)
        inputs, actual_bpm = map(np.concatenate, zip(*each, strict=True))
        return Windows(inputs[known := ~np.isnan(actual_bpm)], actual_bpm[known])


class Training:
    """With mean absolute error as the loss. The latest examples are kept out, to decide when to stop."""

    def __init__(self, examples: Windows, size: Size, device: torch.device, seed: int = 0) -> None:
        torch.manual_seed(seed)
        learnt = int(len(examples.inputs) * (1 - VALIDATION_SHARE))
        self.inputs, self.actual_bpm = (torch.from_numpy(part[:learnt]).to(device, torch.float32) for part in examples)
        self.validation, self.batch = Windows(*(part[learnt:] for part in examples)), size.batch
        self.network = PublishedNetwork(size, self.inputs).to(device)
        self.optimiser = torch.optim.Adam(self.network.parameters(), LEARNING_RATE)

    def step(self, rows: Tensor) -> None:
        self.network.train()
        self.optimiser.zero_grad()
        nn.functional.l1_loss(self.network(self.inputs[rows]), self.actual_bpm[rows]).backward()
        self.optimiser.step()

    def run(self) -> list[float]:
        """The validation error after each epoch, until five in a row have not gained a beat."""
        errors_bpm: list[float] = []
        best_bpm, best_epoch = np.inf, 0
        while len(errors_bpm) < min(best_epoch + PATIENCE_EPOCHS, MAX_EPOCHS):
            for rows in torch.randperm(len(self.inputs), device=self.inputs.device).split(self.batch):
                self.step(rows)
            misses_bpm = self.network.forecast_bpm(self.validation.inputs) - self.validation.actual_bpm
            errors_bpm.append(float(np.abs(misses_bpm).mean()))
            if errors_bpm[-1] < best_bpm - LEAST_GAIN_BPM:
                best_bpm, best_epoch = errors_bpm[-1], len(errors_bpm)
        return errors_bpm


def _gradients_pct(samples: Samples, at_m: Floats) -> Floats:
    if (road := Road.of(samples)) is None:
        return np.zeros(at_m.shape)
    grid_m = np.arange(road.distance_m[0], road.distance_m[-1] + 2 * GRID_M, GRID_M)
    return np.interp(at_m, grid_m[:-1] + GRID_M / 2, road.gradients_pct(grid_m))
