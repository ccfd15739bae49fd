"""Which network serves an athlete."""

from functools import lru_cache
from typing import NamedTuple

from athletes.models import Athlete
from forecasting.methods.network import Forecaster, population_forecaster
from physiology import personal_models
from physiology.methods.networks import load_weights
from physiology.models import PersonalModel
from pulseline import files


class Served(NamedTuple):
    name: str
    network: Forecaster


def latest_model(athlete: Athlete, sport: str) -> PersonalModel | None:
    return personal_models.versions(athlete.pk, PersonalModel.Kind.FORECAST, sport).first()


def served(athlete: Athlete, sport: str) -> Served:
    """A fine-tune that lost stores the population's network, calibrated on the athlete's rides."""
    if (model := latest_model(athlete, sport)) is None:
        return Served("population", population_forecaster())
    return Served("personal" if model.in_use else "population", _stored(model.weights.name))


@lru_cache(maxsize=256)
def _stored(name: str) -> Forecaster:
    return load_weights(Forecaster(), files.read(name))
