"""The job that fine-tunes forecasts: its own athlete's, and on a GPU those of others who are waiting."""

import math
from collections.abc import Iterator
from contextlib import suppress

from django.db.models import Count, QuerySet, Sum

from athletes.models import Athlete, ModelledSport, Ride
from forecasting.methods import fitting
from forecasting.methods.network import POPULATION_WEIGHTS, population_forecaster
from forecasting.methods.steps import HEADLINE_HORIZON_S, HORIZONS_S, Steps, recorded_steps
from physiology import personal_models
from physiology.methods.networks import dump_weights, training_device
from physiology.models import PersonalModel
from pulseline.jobs.running import Lease, LeaseLostError
from pulseline.teams.scoping import team_scope


def fine_tune(first: Lease) -> None:
    device, due = training_device(), list[tuple[Lease, PersonalModel]]()

    def histories() -> Iterator[list[Steps]]:
        for lease in (first, *first.recruit(fitting.room_for_athletes(device) - 1)):
            for sport in ModelledSport.values:
                if found := _changed_history(lease, sport):
                    due.append((lease, found[0]))
                    yield found[1]

    fits = fitting.personalise(population_forecaster(), histories(), device)
    for (lease, model), fit in zip(due, fits, strict=True):
        with team_scope(lease.job.team_id), suppress(LeaseLostError):
            personal_models.publish(lease, _described(model, fit), dump_weights(fit.network))


def still_needed(athlete: Athlete) -> str | None:
    have = _learnable(athlete.pk, ModelledSport.CYCLING).aggregate(rides=Count("pk"), s=Sum("timer_s", default=0))
    if (hours := math.ceil((fitting.MIN_HISTORY_S - have["s"]) / 3600)) > 0:
        return f"{hours} more hour{'s' * (hours > 1)} with heart rate"
    if (rides := fitting.MIN_RIDES - have["rides"]) > 0:
        return f"{rides} more ride{'s' * (rides > 1)} with heart rate"
    return None


def _changed_history(lease: Lease, sport: str) -> tuple[PersonalModel, list[Steps]] | None:
    """None if the latest model has learnt these very rides, or if they are too few for one."""
    model = PersonalModel(athlete_id=lease.job.athlete_id, kind=PersonalModel.Kind.FORECAST, sport=sport)
    with team_scope(lease.job.team_id), suppress(LeaseLostError):
        rides = _latest_rides(model.athlete_id, sport)
        shipped = personal_models.shipped_digest(POPULATION_WEIGHTS)
        model.data_digest = personal_models.digest([(ride.pk, ride.revision) for ride in rides], shipped)
        if personal_models.is_current(model):
            return None
        enough = sum(ride.timer_s for ride in rides) >= fitting.MIN_HISTORY_S
        steps = list(filter(fitting.is_learnable, (recorded_steps(ride.samples(), sport) for ride in rides if enough)))
        if len(steps) >= fitting.MIN_RIDES:
            return model, steps
        personal_models.withdraw(lease, model)
    return None


def _learnable(athlete_id: int, sport: str) -> QuerySet[Ride]:
    rides = Ride.objects.filter(athlete_id=athlete_id, sport=sport, timer_s__gte=fitting.MIN_RIDE_S)
    return rides.filter(mean_hr_bpm__isnull=False)


def _latest_rides(athlete_id: int, sport: str) -> list[Ride]:
    """Oldest first."""
    rides = _learnable(athlete_id, sport)
    durations_s = rides.values_list("timer_s", flat=True)[: fitting.MAX_HISTORY_S // fitting.MIN_RIDE_S]
    return list(rides[: fitting.latest_count(list(durations_s))])[::-1]


def _described(model: PersonalModel, fit: fitting.PersonalFit) -> PersonalModel:
    (unplanned, planned), served = fit.personal, fit.personal if fit.beats_population else fit.population
    errors_bpm = {
        "personal": unplanned.error_bpm(),
        "population": fit.population[0].error_bpm(),
        "persistence": unplanned.persistence_error_bpm(),
        "planned": served[1].error_bpm(),
        "planned_persistence": planned.persistence_error_bpm(),
    }
    model.details = {name: [round(e, 2) if math.isfinite(e) else None for e in bpm] for name, bpm in errors_bpm.items()}
    headline = (bpm[HORIZONS_S.index(HEADLINE_HORIZON_S)] for bpm in model.details.values())
    model.error, model.population_error, model.baseline_error, *_ = headline
    model.in_use, model.baseline = fit.beats_population, "heart rate stays as it is"
    model.scored_on = (
        f"Mean absolute error {HEADLINE_HORIZON_S} s ahead on the latest rides ({fit.held_out_rides}), held out"
    )
    return model
