"""AO20: mean VO2 over 20 s at the hardest part of an effort, from wearable signals.

The network is the one of the AO20 pilot study: two LSTM layers of 64 over a 20 s window of power, cadence, heart rate
and breathing rate. Alone it does not carry over to new riders, so here it corrects the Wiener model's estimate.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from athletes.recordings.samples import Floats, Integers, Samples
from athletes.recordings.signals import window_means
from physiology.methods import gas_exchange, wiener
from physiology.methods.networks import load_weights, optimise

POPULATION_WEIGHTS = Path(__file__).with_name("ao20.safetensors")
WINDOW_S = 20
# Channel: (typical value, typical spread)
INPUTS = {"power_w": (300, 100), "cadence_rpm": (90, 20), "heart_rate_bpm": (170, 20), "breaths_per_min": (45, 15)}
HIDDEN_SIZE = 64
# A window is hard if its estimate is within this share of the effort's highest.
HARD_SHARE = 0.85
PEAK_CANDIDATES = 32
MAX_CORRECTION = 0.15
BATCH_WINDOWS = 64
DROPPED_SHARE = 0.3
# Shifts each window's inputs at random, in typical spreads, so that their level cannot identify a rider.
JITTER = 0.7


class Corrector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(2 * len(INPUTS) + 1, HIDDEN_SIZE, num_layers=2, batch_first=True)
        self.norm = nn.LayerNorm(HIDDEN_SIZE)
        self.output = nn.Linear(HIDDEN_SIZE, 1)
        for parameter in self.output.parameters():
            nn.init.zeros_(parameter)
        self.register_buffer("format_version", torch.tensor(1))

    def forward(self, sensors: Tensor, base_ml_min: Tensor) -> Tensor:
        """`sensors` is (window, second, input), standardised; `base_ml_min` is (window, second)."""
        inputs = torch.cat([sensors.nan_to_num(0.0), ~sensors.isnan(), base_ml_min[..., None] / 1000 - 3.5], dim=-1)
        state, _ = self.lstm(inputs)
        correction = MAX_CORRECTION * self.output(self.norm(state[:, -1]))[:, 0].tanh()
        return base_ml_min.mean(dim=1) * (1 + correction)


@dataclass(frozen=True)
class Windows:
    first_samples: Integers
    sensors: Tensor
    base_ml_min: Tensor
    measured_ml_min: Floats

    def rmse_ml_min(self, estimates_ml_min: Floats) -> float | None:
        mean_square = gas_exchange.finite_mean((estimates_ml_min - self.measured_ml_min) ** 2)
        return mean_square and mean_square**0.5


@dataclass(frozen=True)
class Peak:
    time_s: int
    ao20_ml_min: int


@cache
def population_corrector() -> Corrector:
    return load_weights(Corrector(), POPULATION_WEIGHTS.read_bytes())


def hard_windows(samples: Samples, base_ml_min: Floats, most: int | None = None) -> Windows:
    means = np.nan_to_num(window_means(base_ml_min, WINDOW_S))
    first = np.flatnonzero(means > HARD_SHARE * means.max(initial=0))
    first = first[np.argsort(-means[first], kind="stable")[:most]]
    rows = first[:, None] + np.arange(WINDOW_S)
    sensors = np.stack([(samples[name][rows] - centre) / spread for name, (centre, spread) in INPUTS.items()], axis=-1)
    return Windows(
        first,
        torch.tensor(sensors.clip(-4, 4), dtype=torch.float32),
        torch.tensor(base_ml_min[rows], dtype=torch.float32),
        samples["vo2_ml_min"][rows].mean(axis=1),
    )


def lab_windows(weights: wiener.Weights, test: Samples) -> Windows:
    return hard_windows(test, wiener.estimate_ml_min(weights, test))


@torch.no_grad()
def estimate_ml_min(network: Corrector, windows: Windows) -> Floats:
    return network(windows.sensors, windows.base_ml_min).double().numpy()


def peak(network: Corrector, samples: Samples, base_ml_min: Floats) -> Peak | None:
    windows = hard_windows(samples, base_ml_min, PEAK_CANDIDATES)
    if not len(windows.first_samples):
        return None
    estimates = estimate_ml_min(network, windows)
    middle = windows.first_samples[estimates.argmax()] + WINDOW_S // 2
    return Peak(int(samples.time_s[middle]), round(estimates.max()))


def pretrain(prior: wiener.Prior, tests: Sequence[Samples], device: torch.device) -> Corrector:
    torch.manual_seed(0)
    return _train(Corrector(), prior.means, tests, device, steps=150, learning_rate=1e-3)


def personalise(
    population: Corrector, prior: wiener.Prior, tests: Sequence[Samples], device: torch.device
) -> tuple[Corrector, gas_exchange.Errors]:
    """Fine-tune on all these tests, given oldest first. The errors are from a trial without the latest."""
    network, _ = _fine_tune(population, prior, tests, device)
    *others, latest = (test for test in tests if gas_exchange.is_sustained(test))
    if not others:
        return network, gas_exchange.Errors()
    return network, held_out_errors(population, prior, [test for test in tests if test is not latest], latest, device)


def held_out_errors(
    population: Corrector, prior: wiener.Prior, learnt: Sequence[Samples], test: Samples, device: torch.device
) -> gas_exchange.Errors:
    network, weights = _fine_tune(population, prior, learnt, device)
    windows = lab_windows(weights, test)
    estimates = (
        estimate_ml_min(network, windows),
        estimate_ml_min(population, windows),
        line_ml_min(learnt, test, windows),
    )
    return gas_exchange.Errors(*map(windows.rmse_ml_min, estimates))


def line_ml_min(learnt: Sequence[Samples], test: Samples, windows: Windows) -> Floats:
    return window_means(gas_exchange.line_ml_min(learnt, test), WINDOW_S)[windows.first_samples]


def _fine_tune(
    population: Corrector, prior: wiener.Prior, tests: Sequence[Samples], device: torch.device
) -> tuple[Corrector, wiener.Weights]:
    """On top of the Wiener model that these tests lead to."""
    gas = gas_exchange.personalise(prior, tests)
    weights = gas.weights if gas.errors.beats_population else prior.means
    torch.manual_seed(0)
    return _train(copy.deepcopy(population), weights, tests, device, steps=40, learning_rate=3e-4), weights


def _train(
    network: Corrector,
    weights: wiener.Weights,
    tests: Sequence[Samples],
    device: torch.device,
    steps: int,
    learning_rate: float,
) -> Corrector:
    parts = [lab_windows(weights, test) for test in tests if gas_exchange.is_sustained(test)]
    measured_ml_min = torch.tensor(np.concatenate([part.measured_ml_min for part in parts]), dtype=torch.float32)
    known = measured_ml_min.isfinite()
    if not known.any():
        return network
    sensors = torch.cat([part.sensors for part in parts])[known].to(device)
    base_ml_min = torch.cat([part.base_ml_min for part in parts])[known].to(device)
    measured_ml_min = measured_ml_min[known].to(device)
    network.to(device).lstm.flatten_parameters()

    def relative_error() -> Tensor:
        rows = torch.randint(len(sensors), (BATCH_WINDOWS,), device=device)
        shape = (BATCH_WINDOWS, 1, len(INPUTS))
        varied = sensors[rows] + JITTER * torch.randn(shape, device=device)
        varied = varied.masked_fill(torch.rand(shape, device=device) < DROPPED_SHARE, torch.nan)
        return (network(varied, base_ml_min[rows]) / measured_ml_min[rows] - 1).abs().mean()

    optimise(network, relative_error, steps, learning_rate)
    return network.cpu()
