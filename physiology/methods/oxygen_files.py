"""The stored form of oxygen models, and those that are shipped."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from athletes.recordings.samples import Floats
from physiology.methods.ao20.published import Network
from physiology.methods.gas.families import Fits, Priors
from physiology.methods.gas.fitting import Belief, Prior
from physiology.methods.networks import IncompatibleWeightsError, load_weights

FOLDER = Path(__file__).parent
PRIORS_FILE, NETWORK_FILE = FOLDER / "gas_priors.safetensors", FOLDER / "published_ao20.safetensors"
# The AO20 correction, and errors with each rider left out
FIGURES_FILE = FOLDER / "oxygen_population.json"
FORMAT_VERSION = 1


def dump_arrays(arrays: Mapping[str, Floats]) -> bytes:
    packed = {name: np.ascontiguousarray(values) for name, values in arrays.items()}
    return safetensors.numpy.save({**packed, "format_version": np.array([FORMAT_VERSION])})


def load_arrays(content: bytes) -> dict[str, Floats]:
    arrays = safetensors.numpy.load(content)
    if arrays.pop("format_version", None) != FORMAT_VERSION:
        raise IncompatibleWeightsError("These weights were stored by another version of Pulseline.")
    return arrays


def dump_fits(fits: Fits) -> bytes:
    return dump_arrays({name: np.vstack(belief) for name, belief in fits.items()})


def load_fits(content: bytes) -> Fits:
    return {name: Belief(rows[0], rows[1:]) for name, rows in load_arrays(content).items()}


def dump_priors(priors: Priors) -> bytes:
    return dump_arrays({name: np.vstack([prior.pooled, *prior.riders]) for name, prior in priors.items()})


def load_priors(content: bytes) -> Priors:
    return {name: Prior(rows[0], Belief(rows[1], rows[2:])) for name, rows in load_arrays(content).items()}


@cache
def shipped_priors() -> Priors:
    return load_priors(PRIORS_FILE.read_bytes())


@cache
def shipped_network() -> Network:
    return load_weights(Network(), NETWORK_FILE.read_bytes())


def shipped_correction() -> Floats:
    return np.array(_figures()["correction"])


def shipped_errors() -> dict[str, dict[str, float]]:
    return _figures()["errors"]


@cache
def _figures() -> dict[str, Any]:
    return json.loads(FIGURES_FILE.read_text())
