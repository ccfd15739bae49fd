"""Which jobs there are, and which events cause them."""

from typing import Any

from django.dispatch import receiver

from athletes.erasure import ERASE_JOB
from athletes.models import Athlete
from athletes.uploads import IMPORT_JOB
from coaching.demo import DIARY_JOB, SIMULATE_JOB
from pulseline.jobs.events import event_recorded
from pulseline.jobs.kinds import GPU_QUEUE, KINDS, JobKind
from pulseline.jobs.queue import enqueue
from pulseline.teams.locking import team_transaction
from pulseline.teams.scoping import all_teams, team_scope

INPUTS = (SIMULATE_JOB, IMPORT_JOB, DIARY_JOB)
BASICS = (*INPUTS, "training", "drift")
RESULTS = {
    "training": JobKind("Computing training load", "athletes.training.update_training", after=INPUTS),
    "drift": JobKind("Computing drift", "physiology.drift.job.update_drift", after=INPUTS),
    "forecast": JobKind("Training the forecast", "forecasting.fine_tuning.fine_tune", GPU_QUEUE, after=INPUTS),
    "oxygen_models": JobKind("Fitting the oxygen models", "physiology.oxygen.jobs.fit_oxygen_models", after=INPUTS),
    "ride_oxygen": JobKind(
        "Estimating oxygen uptake", "physiology.oxygen.jobs.update_ride_oxygen", after=(*INPUTS, "oxygen_models")
    ),
    "planned_rides": JobKind("Updating planned rides", "coaching.planning.days.follow_plans", after=BASICS),
    "alerts": JobKind("Looking for alerts", "coaching.notices.making.raise_alerts", after=BASICS),
}
KINDS[IMPORT_JOB] = JobKind("Importing rides", "coaching.transfer.restoring.import_upload")
KINDS[ERASE_JOB] = JobKind("Erasing files", "athletes.erasure.erase_files", is_owed=True)
KINDS[SIMULATE_JOB] = JobKind("Simulating rides", "coaching.demo.simulate_athlete")
KINDS[DIARY_JOB] = JobKind(
    "Simulating check-ins and plans", "coaching.demo.write_diary", after=(SIMULATE_JOB, IMPORT_JOB)
)
KINDS.update(RESULTS)

# By the subject of the event: saving and deleting have the same consequences.
JOBS_BY_SUBJECT = {
    # Days are local days, so a new time zone moves them.
    "athlete": ("training", "drift"),
    "threshold": ("training", "planned_rides"),
    "suggestion": ("training",),
    "ride": ("training", "drift", "forecast", "ride_oxygen", "planned_rides", "alerts"),
    "upload": ("alerts",),
    "checkin": ("alerts",),
    "pacingplan": ("planned_rides",),
    "plannedride": ("planned_rides",),
    "retraining": ("drift", "forecast", "oxygen_models"),
    "labtest": ("oxygen_models",),
    "gas_exchange_model": ("ride_oxygen",),
    "ao20_model": ("ride_oxygen",),
}


@receiver(event_recorded)
def enqueue_consequences(*, kind: str, athlete_ids: set[int], **_: Any) -> None:
    if jobs := JOBS_BY_SUBJECT.get(kind.partition(".")[0]):
        enqueue(jobs, athlete_ids=athlete_ids)


def catch_up() -> None:
    """Queue every result of every active athlete. Jobs skip what has not changed, and failed ones are retried."""
    with all_teams():
        athletes = list(Athlete.objects.filter(archived=False, team__is_suspended=False).values_list("team_id", "pk"))
    for team_id, athlete_id in athletes:
        with team_scope(team_id), team_transaction():
            if Athlete.objects.filter(pk=athlete_id).exists():
                enqueue(RESULTS, athlete_ids=[athlete_id])
