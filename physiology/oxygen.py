"""Serving VO2, VCO2 and AO20: an athlete's own models where they have some, else the population's."""

import math
from dataclasses import dataclass
from functools import lru_cache

from athletes.models import Athlete, LabTest
from athletes.recordings.samples import Floats, Samples
from physiology import personal_models
from physiology.methods import ao20, gas_exchange, wiener
from physiology.methods.drift.fits import BAND_SDS
from physiology.methods.networks import load_weights
from physiology.models import PersonalModel
from pulseline import files

Kind = PersonalModel.Kind


@dataclass(frozen=True)
class OxygenModels:
    """A band is half the width of an 80% interval, from errors on left-out lab tests."""

    gas: PersonalModel | None = None
    corrector: PersonalModel | None = None

    @classmethod
    def of(cls, athlete: Athlete) -> "OxygenModels":
        return cls(personal_models.in_use(athlete, Kind.GAS_EXCHANGE), personal_models.in_use(athlete, Kind.AO20))

    @property
    def digest(self) -> str:
        shipped = map(personal_models.shipped_digest, (gas_exchange.PRIOR_FILE, ao20.POPULATION_WEIGHTS))
        return personal_models.digest(self.gas and self.gas.pk, self.corrector and self.corrector.pk, *shipped)

    @property
    def vo2_band_ml_min(self) -> float:
        typical_ml_min = gas_exchange.shipped_errors_ml_min()[f"vo2_ml_min, {'one' if self.gas else 'no'} test"]
        return BAND_SDS * ((self.gas and self.gas.error) or typical_ml_min)

    @property
    def ao20_band_ml_min(self) -> float:
        typical_ml_min = gas_exchange.shipped_errors_ml_min()["ao20_ml_min, no test"]
        return BAND_SDS * ((self.corrector and self.corrector.error) or typical_ml_min)

    def estimate_ml_min(self, samples: Samples, gas: str = "vo2_ml_min") -> Floats:
        weights = _gas_weights(self.gas.weights.name) if self.gas else gas_exchange.shipped_prior().means
        return wiener.estimate_ml_min(weights, samples, gas)

    def peak(self, samples: Samples, vo2_ml_min: Floats) -> ao20.Peak | None:
        network = _corrector(self.corrector.weights.name) if self.corrector else ao20.population_corrector()
        return ao20.peak(network, samples, vo2_ml_min)


@dataclass(frozen=True)
class LabAnalysis:
    peak_vo2_ml_min_kg: float | None
    is_sustained: bool
    estimated_peak_ao20_ml_min: int | None
    fit_error_ml_min: int | None


def analyse_lab_test(test: LabTest) -> LabAnalysis:
    models, samples = OxygenModels.of(test.athlete), test.samples()
    vo2_ml_min = models.estimate_ml_min(samples)
    peak, error_ml_min = models.peak(samples, vo2_ml_min), gas_exchange.rmse_ml_min(vo2_ml_min, samples)
    return LabAnalysis(
        peak_vo2_ml_min_kg=test.peak_vo2_ml_min and test.weight_kg and round(test.peak_vo2_ml_min / test.weight_kg, 1),
        is_sustained=gas_exchange.is_sustained(samples),
        estimated_peak_ao20_ml_min=peak.ao20_ml_min if peak else None,
        fit_error_ml_min=round(error_ml_min) if math.isfinite(error_ml_min) else None,
    )


@lru_cache(maxsize=256)
def _gas_weights(name: str) -> wiener.Weights:
    return gas_exchange.load_arrays(files.read(name))


@lru_cache(maxsize=32)
def _corrector(name: str) -> ao20.Corrector:
    return load_weights(ao20.Corrector(), files.read(name))
