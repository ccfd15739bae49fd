"""Serving VO2, VCO2 and AO20: an athlete's own models where they have some, else the population's."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from athletes.models import Athlete
from athletes.recordings.samples import Floats
from physiology import personal_models
from physiology.methods import oxygen_files
from physiology.methods.ao20.published import sensor_windows
from physiology.methods.ao20.served import Effort, Peak
from physiology.methods.drift.fits import BAND_SDS
from physiology.methods.gas.families import FAMILIES, OWN, Fits
from physiology.methods.gas.inputs import VO2, Inputs
from physiology.methods.gas.personal import GasModel
from physiology.models import PersonalModel
from pulseline import files

Kind = PersonalModel.Kind
# Its errors stand for those of any estimate without power.
WITHOUT_POWER = "wiener-heart-rate"
PUBLISHED_CANDIDATES = 64


@dataclass(frozen=True)
class OxygenModels:
    """A band is half the width of an 80% interval, from errors on left-out lab tests."""

    gas: PersonalModel | None = None
    ao20: PersonalModel | None = None
    # Instead of the one that was chosen for the athlete
    family: str | None = None

    @classmethod
    def of(cls, athlete: Athlete, family: str | None = None) -> "OxygenModels":
        return cls(
            personal_models.in_use(athlete, Kind.GAS_EXCHANGE), personal_models.in_use(athlete, Kind.AO20), family
        )

    @cached_property
    def digest(self) -> str:
        return personal_models.digest(self.gas and self.gas.pk, self.ao20 and self.ao20.pk, shipped_digest())

    @cached_property
    def model(self) -> GasModel:
        family = self.family or (self.gas.details["family"] if self.gas else OWN.name)
        return GasModel(
            oxygen_files.shipped_priors(),
            stored_fits(self.gas.weights.name) if self.gas else {},
            FAMILIES[family],
            has_stand_in=not self.family,
        )

    def vo2_band_ml_min(self, has_power: bool = True) -> float:
        family = self.model.family.name if has_power else WITHOUT_POWER
        own = scores_of(self.gas).get((VO2, family))
        typical_ml_min = oxygen_files.shipped_errors()[f"{VO2}, {family}"]["one_test" if own else "no_test"]
        return BAND_SDS * ((own and own["prediction_error"]) or typical_ml_min)

    def ao20_band_ml_min(self, has_power: bool = True) -> float:
        typical_ml_min = oxygen_files.shipped_errors()["hardest windows, served"]["no_test"]
        return max(BAND_SDS * ((self.ao20 and self.ao20.error) or typical_ml_min), self.vo2_band_ml_min(has_power))

    def peak(self, inputs: Inputs, vo2_ml_min: Floats) -> Peak | None:
        correction = np.array(self.ao20.details["correction"]) if self.ao20 else oxygen_files.shipped_correction()
        return Effort(inputs, vo2_ml_min).peak(correction)


def published_peak_ml_min(inputs: Inputs, vo2_ml_min: Floats) -> float | None:
    """By the paper's network, over the hardest windows."""
    effort = Effort(inputs, vo2_ml_min)
    starts = effort.hard[np.argsort(-effort.base_ml_min[effort.hard])[:PUBLISHED_CANDIDATES]]
    return (
        oxygen_files.shipped_network().estimate_ml_min(sensor_windows(inputs.samples, starts)).max()
        if len(starts)
        else None
    )


def scores_of(gas: PersonalModel | None) -> dict[tuple[str, str], dict[str, Any]]:
    return {(score["target"], score["family"]): score for score in gas.details["scores"]} if gas else {}


def shipped_digest() -> str:
    return personal_models.digest(
        *map(personal_models.shipped_digest, (oxygen_files.PRIORS_FILE, oxygen_files.FIGURES_FILE))
    )


@lru_cache(maxsize=256)
def stored_fits(name: str) -> Fits:
    return oxygen_files.load_fits(files.read(name))
