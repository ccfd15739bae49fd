"""Fine-tuning an athlete's forecast, and serving it."""

import math
from bisect import bisect
from functools import lru_cache
from itertools import accumulate

from django.db.models import Count, QuerySet, Sum

from athletes.models import Athlete, ModelledSport, Ride
from forecasting.methods import fitting
from forecasting.methods.network import POPULATION_WEIGHTS, Forecaster, population_forecaster
from forecasting.methods.steps import HORIZONS_S, recorded_steps
from physiology import personal_models
from physiology.methods.networks import dump_weights, load_weights, training_device
from physiology.models import PersonalModel
from pulseline import files
from pulseline.jobs.running import Lease

HEADLINE_HORIZON_S = 120


def fine_tune(lease: Lease) -> None:
    for sport in ModelledSport.values:
        model = PersonalModel(athlete_id=lease.job.athlete_id, kind=PersonalModel.Kind.FORECAST, sport=sport)
        rides = _latest_rides(model.athlete_id, sport)
        shipped = personal_models.shipped_digest(POPULATION_WEIGHTS)
        model.data_digest = personal_models.digest([(ride.pk, ride.revision) for ride in rides], shipped)
        if personal_models.is_current(model):
            continue
        enough = sum(ride.timer_s for ride in rides) >= fitting.MIN_HISTORY_S
        every = (recorded_steps(ride.samples(), sport) for ride in rides if enough)
        steps = [ride for ride in every if fitting.is_learnable(ride)]
        if len(steps) < fitting.MIN_RIDES:
            personal_models.withdraw(lease, model)
        else:
            _publish(lease, model, fitting.personalise(population_forecaster(), steps, training_device()))


def still_needed(athlete: Athlete) -> str | None:
    have = _learnable(athlete.pk, ModelledSport.CYCLING).aggregate(rides=Count("pk"), s=Sum("timer_s", default=0))
    if (hours := math.ceil((fitting.MIN_HISTORY_S - have["s"]) / 3600)) > 0:
        return f"{hours} more hour{'s' * (hours > 1)} with heart rate"
    if (rides := fitting.MIN_RIDES - have["rides"]) > 0:
        return f"{rides} more ride{'s' * (rides > 1)} with heart rate"
    return None


def forecaster_of(model: PersonalModel | None) -> Forecaster:
    return _personal_forecaster(model.weights.name) if model else population_forecaster()


def model_in_use(athlete: Athlete, sport: str) -> PersonalModel | None:
    return personal_models.in_use(athlete, PersonalModel.Kind.FORECAST, sport)


@lru_cache(maxsize=64)
def _personal_forecaster(name: str) -> Forecaster:
    return load_weights(Forecaster(), files.read(name))


def _learnable(athlete_id: int, sport: str) -> QuerySet[Ride]:
    rides = Ride.objects.filter(athlete_id=athlete_id, sport=sport, timer_s__gte=fitting.MIN_RIDE_S)
    return rides.filter(mean_hr_bpm__isnull=False)


def _latest_rides(athlete_id: int, sport: str) -> list[Ride]:
    """Oldest first."""
    rides = list(_learnable(athlete_id, sport)[: fitting.MAX_HISTORY_S // fitting.MIN_RIDE_S])
    kept = bisect(list(accumulate(ride.timer_s for ride in rides)), fitting.MAX_HISTORY_S)
    return rides[: max(kept, fitting.MIN_RIDES)][::-1]


def _publish(lease: Lease, model: PersonalModel, fit: fitting.PersonalFit) -> None:
    errors_bpm = {
        "personal": fit.error_bpm,
        "population": fit.population_error_bpm,
        "persistence": fit.persistence_error_bpm,
    }
    model.details = {name: [round(e, 2) if math.isfinite(e) else None for e in bpm] for name, bpm in errors_bpm.items()}
    headline = HORIZONS_S.index(HEADLINE_HORIZON_S)
    model.error, model.population_error, model.baseline_error = (bpm[headline] for bpm in model.details.values())
    model.in_use, model.baseline = fit.beats_population, "heart rate stays as it is"
    model.scored_on = (
        f"Mean absolute error {HEADLINE_HORIZON_S} s ahead on the latest rides ({fit.held_out_rides}), held out"
    )
    personal_models.publish(lease, model, dump_weights(fit.network))
