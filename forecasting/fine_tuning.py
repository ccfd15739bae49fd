"""The job that fine-tunes forecasts: its own athlete's, and on a GPU those of others who are waiting."""

import math
import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.db.models import Count, QuerySet, Sum

from athletes.models import Athlete, ModelledSport, Ride
from forecasting.methods import fitting
from forecasting.methods.network import POPULATION_WEIGHTS, population_forecaster
from forecasting.methods.steps import HEADLINE_HORIZON_S, HORIZONS_S, Steps, stored_steps
from physiology import personal_models
from physiology.methods.networks import dump_weights, training_device
from physiology.models import PersonalModel
from pulseline.jobs.running import Lease, LeaseLostError
from pulseline.teams.scoping import team_scope

# From this many histories on, more processes read them sooner than they take to start.
MANY_HISTORIES = 10
READING_LIMIT_S = 120


def fine_tune(first: Lease) -> None:
    device, due = training_device(), list[tuple[Lease, PersonalModel]]()

    def histories() -> Iterator[list[Steps]]:
        leases = [first, *first.recruit(fitting.room_for_athletes(device) - 1)]
        changed = [(lease, *found) for lease in leases for found in _changed_histories(lease)]
        with _mapper(len(changed)) as each:
            for lease, model, rides in changed:
                every = each(partial(stored_steps, model.sport), [ride.stored_samples() for ride in rides])
                if len(steps := list(filter(fitting.is_learnable, every))) >= fitting.MIN_RIDES:
                    due.append((lease, model))
                    yield steps
                else:
                    with _on_behalf(lease):
                        personal_models.withdraw(lease, model)

    fits = fitting.personalise(population_forecaster(), histories(), device)
    for (lease, model), fit in zip(due, fits, strict=True):
        with _on_behalf(lease):
            personal_models.publish(lease, _described(model, fit), dump_weights(fit.network))


def still_needed(athlete: Athlete) -> str | None:
    have = _learnable(athlete.pk, ModelledSport.CYCLING).aggregate(rides=Count("pk"), s=Sum("timer_s", default=0))
    if (hours := math.ceil((fitting.MIN_HISTORY_S - have["s"]) / 3600)) > 0:
        return f"{hours} more hour{'s' * (hours > 1)} with heart rate"
    if (rides := fitting.MIN_RIDES - have["rides"]) > 0:
        return f"{rides} more ride{'s' * (rides > 1)} with heart rate"
    return None


@contextmanager
def _on_behalf(lease: Lease) -> Iterator[None]:
    """One athlete who has been deleted meanwhile must not stop the others."""
    with team_scope(lease.job.team_id), suppress(LeaseLostError):
        yield


@contextmanager
def _mapper(histories: int) -> Iterator[Callable[..., Any]]:
    """Reading rides takes several times as long as a GPU takes to learn them. CUDA does not survive a fork."""
    if histories < MANY_HISTORIES:
        yield map
    else:
        with multiprocessing.get_context("spawn").Pool(settings.TRAINING_THREADS) as pool:
            # A pool whose process has been killed would wait for ever.
            yield lambda work, items: pool.map_async(work, items).get(READING_LIMIT_S)


def _changed_histories(lease: Lease) -> list[tuple[PersonalModel, list[Ride]]]:
    """Of the sports whose latest model has not learnt these very rides. One with too few hours loses its model."""
    changed, shipped = [], personal_models.shipped_digest(POPULATION_WEIGHTS)
    with _on_behalf(lease):
        for sport in ModelledSport.values:
            model = PersonalModel(athlete_id=lease.job.athlete_id, kind=PersonalModel.Kind.FORECAST, sport=sport)
            rides = _latest_rides(model.athlete_id, sport)
            model.data_digest = personal_models.digest([(ride.pk, ride.revision) for ride in rides], shipped)
            if sum(ride.timer_s for ride in rides) < fitting.MIN_HISTORY_S:
                personal_models.withdraw(lease, model)
            elif not personal_models.is_current(model):
                changed.append((model, rides))
    return changed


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
