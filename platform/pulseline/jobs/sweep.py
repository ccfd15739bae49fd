"""The scheduled sweep that makes up for killed workers and lost messages."""

from datetime import timedelta

from django.utils import timezone

from pulseline.jobs.models import Heartbeat, Job, Status
from pulseline.jobs.queue import dispatch
from pulseline.jobs.running import WORKER_STOPPED, end_attempt
from pulseline.teams.scoping import all_teams

SWEEP_EVERY_S = 2
HEARTBEAT_LIFETIME = timedelta(seconds=60)


def sweep() -> None:
    now = timezone.now()
    Heartbeat.objects.update_or_create(pk=1, defaults={"seen_at": now})
    with all_teams():
        lost = Job.objects.filter(status=Status.RUNNING, due_at__lt=now)
        end_attempt(lost, WORKER_STOPPED)
        queued = Job.objects.filter(status=Status.QUEUED)
        queued.filter(due_at__lt=now).update(due_at=None)
        team_ids = set(queued.filter(due_at=None).values_list("team_id", flat=True))
    for team_id in team_ids:
        dispatch(team_id)


def workers_are_up() -> bool:
    return Heartbeat.objects.filter(seen_at__gt=timezone.now() - HEARTBEAT_LIFETIME).exists()
