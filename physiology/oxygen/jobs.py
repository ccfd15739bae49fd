"""Fitting an athlete's gas-exchange and AO20 models to their lab tests, and applying them to their rides."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from athletes.lab_tests import counted_tests
from athletes.metrics.summary import reduced
from athletes.metrics.zones import dump_distribution
from athletes.models import Athlete, ModelledSport, Ride
from athletes.recordings.samples import Floats
from physiology import personal_models
from physiology.methods import oxygen_files
from physiology.methods.ao20 import served
from physiology.methods.gas.disagreement import disagreements_ml_min
from physiology.methods.gas.inputs import TARGET_UNITS, Inputs, SmoothedTest
from physiology.methods.gas.personal import Errors, PersonalFit
from physiology.methods.vo2max import hardest_stretch
from physiology.models import VO2_BIN_ML_MIN, PersonalModel, RideOxygen
from physiology.oxygen.serving import OxygenModels, shipped_digest
from pulseline.jobs.running import Lease

BASELINE = "a straight line through power"
UNSCORED = "Not scored: that takes a second sustained lab test"
SHOWN_POINTS = 400


def fit_oxygen_models(lease: Lease) -> None:
    gas, ao20 = (PersonalModel(athlete_id=lease.job.athlete_id, kind=kind) for kind in ("gas_exchange", "ao20"))
    rows = [row for row in counted_tests(gas.athlete_id).order_by("pk") if not row.is_misaligned]
    read = [(row.pk, row.protocol, row.power_samples_file.name, row.used_offset_s, row.peak_vo2_ml_min) for row in rows]
    gas.data_digest = ao20.data_digest = personal_models.digest(read, shipped_digest())
    if personal_models.is_current(gas) and personal_models.is_current(ao20):
        return
    ids = {SmoothedTest(row.samples()): row.pk for row in rows}
    if (
        not any(test.is_sustained for test in ids)
        or not (fit := PersonalFit(oxygen_files.shipped_priors(), list(ids))).fits
    ):
        for model in (gas, ao20):
            personal_models.withdraw(lease, model)
        return
    windows = dict(served.unseen_windows(fit, oxygen_files.shipped_correction()))
    gas.in_use = ao20.in_use = fit.is_in_use
    _score(gas, fit.errors, "RMSE on each sustained lab test, left out in turn")
    _score(ao20, Errors.over(windows.values()), "RMSE on the hardest part of each test, left out in turn")
    gas.details, correction = _details(fit, ids), served.fit_correction(fit.model, [fit.tests])
    shown = windows or {test: served.Effort.of(fit.model, test).beside_measured(correction) for test in fit.scored}
    ao20.details = {"correction": correction.tolist(), "points": {"ao20_ml_min": _points(shown, ids)}}
    personal_models.publish(lease, gas, oxygen_files.dump_fits(fit.fits))
    personal_models.publish(lease, ao20)


def update_ride_oxygen(lease: Lease) -> None:
    athlete = Athlete.objects.get(pk=lease.job.athlete_id)
    models = OxygenModels.of(athlete)
    rides = Ride.objects.filter(athlete=athlete, sport=ModelledSport.CYCLING).exclude(samples_name="")
    RideOxygen.keep_only(lease, rides)

    def estimated(ride: Ride) -> RideOxygen:
        inputs = Inputs(ride.samples())
        vo2_ml_min = models.model.estimate(inputs)
        peak, hardest = models.peak(inputs, vo2_ml_min), hardest_stretch(inputs.samples, vo2_ml_min)
        return RideOxygen(
            ride=ride,
            models_digest=models.digest,
            mean_vo2_ml_min=reduced(vo2_ml_min, np.mean, 0),
            peak_ao20_ml_min=peak.ao20_ml_min if peak else None,
            hardest_vo2_ml_min=hardest.vo2_ml_min if hardest else None,
            hardest_hr_bpm=hardest.heart_rate_bpm if hardest else None,
            distribution=dump_distribution(vo2_ml_min / VO2_BIN_ML_MIN),
        )

    RideOxygen.compute_for(lease, rides.exclude(oxygen__models_digest=models.digest), estimated)


def _score(model: PersonalModel, errors: Errors, scored_on: str) -> None:
    model.error, model.population_error, model.baseline_error = errors
    model.baseline, model.scored_on = BASELINE, UNSCORED if model.error is None else scored_on


def _details(fit: PersonalFit, ids: Mapping[SmoothedTest, int]) -> dict[str, Any]:
    """The points are predictions of left-out tests, or with a single test its fit."""
    models = {test: model for test, model, _ in fit.unseen()} or dict.fromkeys(fit.scored, fit.model)
    pairs = {
        target: {
            test: np.array([test.measured[target], m.estimate(test, target)])
            for test, m in models.items()
            if target in test.measured
        }
        for target in TARGET_UNITS
    }
    return {
        "family": fit.model.family.name,
        "scores": [score._asdict() for score in fit.scores()],
        "disagreements_ml_min": {
            str(ids[test]): round(error) for test, error in disagreements_ml_min(fit.priors, fit.tests).items()
        },
        "points": {target: _points(each, ids) for target, each in pairs.items()},
    }


def _points(pairs: Mapping[SmoothedTest, Floats], ids: Mapping[SmoothedTest, int]) -> dict[str, Sequence[Any]]:
    """For each test, a few of its measured values and of their estimates."""
    known = {str(ids[test]): rows[:2, np.isfinite(rows[:2]).all(axis=0)] for test, rows in pairs.items()}
    step = 1 + sum(rows.shape[1] for rows in known.values()) // SHOWN_POINTS
    return {test: rows[:, ::step].round().astype(int).tolist() for test, rows in known.items() if rows.size}
