"""Time the fine-tunes beside the paper's network, on the best device there is. Simulated rides; no time is asserted.

pytest -s tests/benchmarks/training.py
"""

import os
import time
from math import ceil

import pytest
import torch
from django.conf import settings

from athletes.models import Ride
from forecasting.methods import published
from forecasting.methods.fitting import personalise
from forecasting.methods.network import population_forecaster
from forecasting.methods.steps import recorded_steps
from physiology.methods.networks import training_device
from physiology.models import PersonalModel
from pulseline.jobs.kinds import GPU_QUEUE
from pulseline.jobs.queue import enqueue
from tests.support import files
from tests.support.teams import run_jobs

DEVICE = training_device()
ON_GPU = DEVICE.type == "cuda"
ATHLETES = 100 if ON_GPU else 3
# Of 80 minutes: the paper had 75 hours.
RIDES = 56
PAPER_EPOCHS, TIMED_STEPS = 8, 3


@pytest.fixture(autouse=True)
def threads():
    torch.set_num_threads(settings.TRAINING_THREADS if ON_GPU else os.cpu_count())


def elapsed_s(work):
    began = time.perf_counter()
    work()
    if ON_GPU:
        torch.cuda.synchronize()
    return time.perf_counter() - began


def best_s(work):
    return min(elapsed_s(work) for _ in range(3))


def paper_s(rides):
    """A GPU runs it to its early stop. On a CPU that takes hours, so a few steps are scaled up to its eight epochs."""
    size = published.SIZES["full"]
    training = published.Training(published.Protocol(120, by_time=True).examples(rides, size), size, DEVICE)
    training.step(rows := torch.arange(size.batch, device=DEVICE))
    if ON_GPU:
        epochs = []
        return elapsed_s(lambda: epochs.extend(training.run())), f"{len(epochs)} epochs"
    step_s = elapsed_s(lambda: [training.step(rows) for _ in range(TIMED_STEPS)]) / TIMED_STEPS
    return step_s * PAPER_EPOCHS * ceil(len(training.inputs) / size.batch), f"scaled from {TIMED_STEPS} steps"


def test_from_prepared_rides():
    rides = [files.ride_samples(day) for day in range(RIDES)]
    steps, population = [recorded_steps(ride, "cycling") for ride in rides], population_forecaster()
    print(f"\nOn {torch.cuda.get_device_name() if ON_GPU else f'{torch.get_num_threads()} CPU threads'}:")
    one_s = best_s(lambda: personalise(population, [steps], DEVICE))
    print(f"One athlete, 75 h: {one_s:.2f} s")
    print(f"One athlete, 750 h: {best_s(lambda: personalise(population, [steps * 10], DEVICE)):.2f} s")
    many_s = elapsed_s(lambda: personalise(population, [steps] * ATHLETES, DEVICE))
    print(f"{ATHLETES} athletes together, 75 h each: {many_s:.1f} s")
    if ON_GPU:
        print(f"Peak memory on the device: {torch.cuda.max_memory_allocated() / 2**30:.1f} GB")
    theirs_s, how = paper_s(rides)
    print(f"The paper's network, 75 h, one horizon: {theirs_s:.0f} s ({how}), {theirs_s / one_s:.0f} times as long")


def test_as_jobs_from_stored_rides(owner, api, athlete):
    """The other athletes' rides are rows that name the first one's files."""
    api.upload(athlete, files.history(range(RIDES)), queues=["default", GPU_QUEUE])
    others = [api.add_athlete() for _ in range(ATHLETES)]
    run_jobs()
    with owner.scope():
        rides = list(Ride.objects.values())
        Ride.objects.bulk_create(Ride(**ride | {"id": None, "athlete_id": pk}) for pk in others for ride in rides)
        for athletes in ([athlete], others):
            PersonalModel.objects.all().delete()
            for pk in athletes:
                enqueue(["forecast"], athlete_ids=[pk])
            took_s = elapsed_s(lambda: run_jobs([GPU_QUEUE]))
            assert PersonalModel.objects.count() == len(athletes)
            print(f"\nJobs of {len(athletes)}, 75 h each, from stored rides to stored models: {took_s:.2f} s")
