"""The AO20 pilot study as published: its windows, its LSTM, its hyperparameter search and its linear baseline."""

import copy
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from athletes.recordings.samples import Floats, Integers, Samples
from athletes.recordings.signals import window_means

WINDOW_S = 20
INPUTS = ("power_w", "cadence_rpm", "heart_rate_bpm", "breaths_per_min")
EPOCHS, PATIENCE, SEARCH_FOLDS = 68, 5, 5
OPTIMISERS = {"adam": torch.optim.Adam, "rmsprop": torch.optim.RMSprop}


class Settings(NamedTuple):
    learning_rate: float = 0.001
    hidden_size: int = 64
    layers: int = 2
    batch_size: int = 8
    optimiser: str = "adam"


SEARCH_SPACE = [
    Settings(*values)
    for values in product((0.1, 0.01, 0.001, 0.0001), (32, 64, 128), (1, 2, 3), (8, 16, 32), OPTIMISERS)
]
PUBLISHED = Settings()


class Windows(NamedTuple):
    # (window, second, input)
    sensors: Floats
    ao20_ml_min: Floats

    def take(self, rows: Integers) -> "Windows":
        return Windows(self.sensors[rows], self.ao20_ml_min[rows])


class Network(nn.Module):
    centres: Tensor
    spreads: Tensor

    def __init__(self, settings: Settings = PUBLISHED) -> None:
        super().__init__()
        self.lstm = nn.LSTM(len(INPUTS), settings.hidden_size, settings.layers, batch_first=True)
        self.norm = nn.LayerNorm(settings.hidden_size)
        self.output = nn.Linear(settings.hidden_size, 1)
        # Of each input, and then of AO20
        self.register_buffer("centres", torch.zeros(len(INPUTS) + 1))
        self.register_buffer("spreads", torch.ones(len(INPUTS) + 1))
        self.register_buffer("format_version", torch.tensor(1))

    def forward(self, sensors: Tensor) -> Tensor:
        """The paper leaves power and cadence unscaled, but then its R² is not reached."""
        state, _ = self.lstm(((sensors - self.centres[:-1]) / self.spreads[:-1]).nan_to_num(0.0))
        return self.centres[-1] + self.spreads[-1] * self.output(self.norm(state[:, -1]))[:, 0]

    @torch.no_grad()
    def estimate_ml_min(self, sensors: Floats) -> Floats:
        return self(self.centres.new_tensor(sensors)).double().cpu().numpy()


def plateau_starts(test: Samples) -> Integers:
    """Of the windows throughout which the power is the test's highest."""
    is_highest = test["power_w"] == np.nanmax(test["power_w"], initial=1)
    return np.flatnonzero(window_means(1.0 * (is_highest & np.isfinite(test["vo2_ml_min"])), WINDOW_S) > 0.999)


def sensor_windows(samples: Samples, starts: Integers) -> Floats:
    return np.stack([samples[name][starts[:, None] + np.arange(WINDOW_S)] for name in INPUTS], axis=-1)


def plateau_windows(tests: Sequence[Samples]) -> Windows:
    starts = [(test, plateau_starts(test)) for test in tests]
    return Windows(
        np.concatenate([sensor_windows(test, rows) for test, rows in starts]),
        np.concatenate([window_means(test["vo2_ml_min"], WINDOW_S)[rows] for test, rows in starts]),
    )


def random_split(windows: Windows, shares: Sequence[float]) -> list[Windows]:
    """The windows overlap, so each part has all but seen the others."""
    order = np.random.default_rng(0).permutation(len(windows.sensors))
    return [windows.take(rows) for rows in np.split(order, (np.cumsum(shares)[:-1] * len(order)).astype(int))]


def train(
    learnt: Windows, checked: Windows, device: torch.device, settings: Settings = PUBLISHED, epochs: int = EPOCHS
) -> Network:
    """The network of the epoch that did best on `checked`."""
    torch.manual_seed(0)
    network = Network(settings).to(device)
    sensors, ao20_ml_min = (network.centres.new_tensor(values) for values in learnt)
    for column, values in enumerate([*sensors.unbind(-1), ao20_ml_min]):
        if len(known := values[~values.isnan()]):
            network.centres[column], network.spreads[column] = known.mean(), known.std().clamp(min=1)
    optimiser = OPTIMISERS[settings.optimiser](network.parameters(), settings.learning_rate, foreach=True)
    best, errors_ml_min = network, []
    for epoch in range(epochs):
        for rows in torch.randperm(len(sensors), device=device).split(settings.batch_size):
            optimiser.zero_grad()
            ((network(sensors[rows]) - ao20_ml_min[rows]) / network.spreads[-1]).square().mean().backward()
            optimiser.step()
        errors_ml_min.append(_rmse_ml_min(network, checked))
        if (since_best := epoch - np.argmin(errors_ml_min)) == 0:
            best = copy.deepcopy(network)
        elif since_best >= PATIENCE:
            break
    return best.cpu()


def search(windows: Windows, candidates: int, device: torch.device, epochs: int) -> Iterator[tuple[Settings, float]]:
    """Settings drawn at random, each with its RMSE over five folds."""
    rng = np.random.default_rng(0)
    fold = rng.permutation(len(windows.sensors)) % SEARCH_FOLDS
    splits = [[windows.take(np.flatnonzero(rows)) for rows in (fold != n, fold == n)] for n in range(SEARCH_FOLDS)]
    for number in rng.permutation(len(SEARCH_SPACE))[:candidates]:
        settings = SEARCH_SPACE[number]
        errors = [_rmse_ml_min(train(learnt, rest, device, settings, epochs), rest) for learnt, rest in splits]
        yield settings, float(np.mean(errors))


def linear_ml_min(learnt: Windows, sensors: Floats, *, power_only: bool = False) -> Floats:
    """The paper's baseline on all 80 inputs, or a line through the window's mean power."""

    def design(windows: Floats) -> Floats:
        inputs = windows[:, :, :1].mean(axis=1) if power_only else windows.reshape(len(windows), -1)
        return np.column_stack([np.ones(len(windows)), np.nan_to_num(inputs)])

    return design(sensors) @ np.linalg.lstsq(design(learnt.sensors), learnt.ao20_ml_min)[0]


def _rmse_ml_min(network: Network, windows: Windows) -> float:
    return float(np.sqrt(np.mean((network.estimate_ml_min(windows.sensors) - windows.ao20_ml_min) ** 2)))
