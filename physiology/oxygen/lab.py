"""What an athlete's lab tests and the models that are fitted to them say of each other."""

from typing import Any, NamedTuple

import numpy as np

from athletes.lab_tests import maximality
from athletes.metrics.lab import Maximality, Stage, stages
from athletes.metrics.ventilatory import Rise
from athletes.models import Athlete, LabTest, ModelledSport
from athletes.profiles import History
from athletes.recordings.samples import Samples
from athletes.recordings.signals import smoothed
from physiology import personal_models
from physiology.methods.gas.families import FAMILIES
from physiology.methods.gas.inputs import VO2, Inputs, is_sustained
from physiology.methods.gas.parameters import parameters, unit_of
from physiology.methods.gas.personal import rmse
from physiology.models import PersonalModel
from physiology.oxygen.serving import OxygenModels, scores_of, stored_fits


class LabAnalysis(NamedTuple):
    maximal: Maximality
    stages: list[Stage]
    is_sustained: bool
    disagreement_ml_min: int | None
    estimated_peak_ao20_ml_min: int | None = None
    fit_error_ml_min: int | None = None


def latest_fit(athlete: Athlete, kind: str = PersonalModel.Kind.GAS_EXCHANGE) -> PersonalModel | None:
    """Whether or not it is in use."""
    return personal_models.versions(athlete.pk, kind).first()


def disagreements_ml_min(gas: PersonalModel | None) -> dict[int, int]:
    return {int(test): error for test, error in gas.details["disagreements_ml_min"].items()} if gas else {}


def analyse(test: LabTest, samples: Samples) -> LabAnalysis:
    analysis = LabAnalysis(
        maximality(test, History.of(test.athlete)),
        stages(Rise(samples)),
        is_sustained(samples),
        None if test.excluded else disagreements_ml_min(latest_fit(test.athlete)).get(test.pk),
    )
    if test.sport != ModelledSport.CYCLING:
        return analysis
    models, inputs = OxygenModels.of(test.athlete), Inputs(samples)
    vo2_ml_min = models.model.estimate(inputs)
    peak, error_ml_min = models.peak(inputs, vo2_ml_min), rmse(smoothed(vo2_ml_min - samples[VO2]))
    return analysis._replace(
        estimated_peak_ao20_ml_min=peak.ao20_ml_min if peak else None,
        fit_error_ml_min=round(error_ml_min) if np.isfinite(error_ml_min) else None,
    )


def fitted_models(gas: PersonalModel | None) -> list[dict[str, Any]]:
    """Each target and family, with the parameters of its model for the most sensors."""
    if gas is None:
        return []
    rows, fits = [], stored_fits(gas.weights.name)
    for (target, name), score in scores_of(gas).items():
        structure, belief = FAMILIES[name].fitted(fits, target)[0]
        described = {"label": FAMILIES[name].label, "unit": unit_of(target), "order": structure.name}
        in_use = gas.in_use and name == gas.details["family"]
        rows.append(score | described | {"in_use": in_use, "parameters": parameters(structure, belief, target)})
    return rows
