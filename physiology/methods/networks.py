"""What every network shares: its device, its optimiser and its stored form."""

from collections.abc import Callable
from typing import TypeVar

import safetensors.torch
import torch
from torch import Tensor, nn

Network = TypeVar("Network", bound=nn.Module)


class IncompatibleWeightsError(ValueError):
    pass


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def optimise(
    network: nn.Module, loss: Callable[[], Tensor], steps: int, learning_rate: float, *, clipped: bool = True
) -> None:
    """Without clipping, no weight's update depends on another's gradient."""
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        if clipped:
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()


def dump_weights(network: nn.Module) -> bytes:
    """Each network keeps its format version in a buffer named `format_version`."""
    return safetensors.torch.save({name: value.cpu().clone() for name, value in network.state_dict().items()})


def load_weights(network: Network, content: bytes) -> Network:
    weights = safetensors.torch.load(content)
    if weights.get("format_version") != network.format_version:
        raise IncompatibleWeightsError("These weights were stored by another version of Pulseline.")
    network.load_state_dict(weights)
    return network
