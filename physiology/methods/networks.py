"""What every network shares: its device, its optimiser and its stored form."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TypeVar

import safetensors.torch
import torch
from torch import Tensor, nn

Network = TypeVar("Network", bound=nn.Module)


class IncompatibleWeightsError(ValueError):
    pass


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def optimise(network: nn.Module, loss: Callable[[], Tensor], steps: int, learning_rate: float) -> None:
    for _ in _updates(network, steps, learning_rate):
        network.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)


def optimise_apart(network: nn.Module, loss: Callable[[Tensor], Tensor], draws: Tensor, learning_rate: float) -> None:
    """One step for each of `draws`. Nothing is clipped, so no weight's update depends on another's gradient."""
    draw = draws[0].clone()

    def backward() -> None:
        network.zero_grad()
        loss(draw).backward()

    find_gradients = _recorded(backward) if draw.is_cuda else backward
    for step in _updates(network, len(draws), learning_rate):
        draw.copy_(draws[step])
        find_gradients()


def _updates(network: nn.Module, steps: int, learning_rate: float) -> Iterator[int]:
    """After each step's turn in the loop, the weights follow the gradients that it left."""
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        yield step
        optimiser.step()
        schedule.step()


def _recorded(work: Callable[[], None]) -> Callable[[], None]:
    """As a CUDA graph: launching a small network's kernels one by one takes far longer than running them."""
    graph, stream = torch.cuda.CUDAGraph(), _recording_stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        work()
    with torch.cuda.graph(graph, stream=stream):
        work()
    return graph.replay


@cache
def _recording_stream() -> torch.cuda.Stream:
    """One for good, since cuBLAS keeps a workspace for every stream that it has seen."""
    return torch.cuda.Stream()


def dump_weights(network: nn.Module) -> bytes:
    """Each network keeps its format version in a buffer named `format_version`."""
    return safetensors.torch.save({name: value.cpu().clone() for name, value in network.state_dict().items()})


def load_weights(network: Network, content: bytes) -> Network:
    weights = safetensors.torch.load(content)
    if weights.get("format_version") != network.format_version:
        raise IncompatibleWeightsError("These weights were stored by another version of Pulseline.")
    network.load_state_dict(weights)
    return network
