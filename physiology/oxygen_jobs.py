"""Fitting an athlete's gas-exchange and AO20 models to their lab tests, and applying them to their rides."""

from pathlib import Path

from athletes.models import Athlete, LabTest, ModelledSport, Ride
from athletes.recordings.samples import Samples
from physiology import personal_models
from physiology.methods import ao20, gas_exchange
from physiology.methods.networks import dump_weights, training_device
from physiology.models import PersonalModel, RideOxygen
from physiology.oxygen import OxygenModels
from pulseline.jobs.running import Lease

BASELINE = "a straight line through power"
UNSCORED = "Not scored: that takes a second sustained lab test"


def fit_gas_exchange(lease: Lease) -> None:
    model = PersonalModel(athlete_id=lease.job.athlete_id, kind=PersonalModel.Kind.GAS_EXCHANGE)
    if tests := _tests_to_learn(lease, model, gas_exchange.PRIOR_FILE):
        fit = gas_exchange.personalise(gas_exchange.shipped_prior(), tests)
        _score(model, fit.errors, "RMSE on each sustained lab test, left out in turn")
        personal_models.publish(lease, model, gas_exchange.dump_arrays(fit.weights))


def fine_tune_ao20(lease: Lease) -> None:
    model = PersonalModel(athlete_id=lease.job.athlete_id, kind=PersonalModel.Kind.AO20)
    if tests := _tests_to_learn(lease, model, gas_exchange.PRIOR_FILE, ao20.POPULATION_WEIGHTS):
        population, prior = ao20.population_corrector(), gas_exchange.shipped_prior()
        network, errors = ao20.personalise(population, prior, tests, training_device())
        _score(model, errors, "RMSE on the hardest part of the latest sustained lab test, left out")
        personal_models.publish(lease, model, dump_weights(network))


def update_ride_oxygen(lease: Lease) -> None:
    athlete = Athlete.objects.get(pk=lease.job.athlete_id)
    models = OxygenModels.of(athlete)
    rides = Ride.objects.filter(athlete=athlete, sport=ModelledSport.CYCLING).exclude(samples_name="")
    RideOxygen.keep_only(lease, rides)

    def estimated(ride: Ride) -> RideOxygen:
        samples = ride.samples()
        peak = models.peak(samples, models.estimate_ml_min(samples))
        return RideOxygen(ride=ride, models_digest=models.digest, peak_ao20_ml_min=peak.ao20_ml_min if peak else None)

    RideOxygen.compute_for(lease, rides.exclude(oxygen__models_digest=models.digest), estimated)


def _tests_to_learn(lease: Lease, model: PersonalModel, *shipped: Path) -> list[Samples]:
    """The latest tests, oldest first; none if the model has already learnt them or cannot."""
    rows = list(LabTest.objects.filter(athlete_id=model.athlete_id)[: gas_exchange.MAX_TESTS])[::-1]
    model.data_digest = personal_models.digest([row.pk for row in rows], *map(personal_models.shipped_digest, shipped))
    if personal_models.is_current(model):
        return []
    tests = [row.samples() for row in rows]
    if not any(map(gas_exchange.is_sustained, tests)):
        personal_models.withdraw(lease, model)
        return []
    return tests


def _score(model: PersonalModel, errors: gas_exchange.Errors, scored_on: str) -> None:
    model.error, model.population_error, model.baseline_error = errors
    model.in_use, model.baseline = errors.beats_population, BASELINE
    model.scored_on = UNSCORED if model.error is None else scored_on
