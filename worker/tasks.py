from typing import Any

from celery import signals
from django.core.management import call_command
from django.db import close_old_connections

from coaching.notices.mail import send_due
from coaching.notices.making import announce_rosters
from pulseline.jobs.queue import RUN_TASK
from pulseline.jobs.running import run_job
from pulseline.jobs.sweep import sweep
from pulseline.teams import invitations
from worker import embedded_broker
from worker.celery import CATCH_UP_TASK, INVITATIONS_TASK, MAIL_TASK, ROSTERS_TASK, SWEEP_TASK, TIDY_TASK, app
from worker.pipeline import catch_up

app.task(name=RUN_TASK)(run_job)
app.task(name=CATCH_UP_TASK)(catch_up)
app.task(name=MAIL_TASK)(send_due)
app.task(name=INVITATIONS_TASK)(invitations.send_due)
app.task(name=ROSTERS_TASK)(announce_rosters)


@app.task(name=SWEEP_TASK)
def sweep_and_prune() -> None:
    sweep()
    embedded_broker.prune()


@app.task(name=TIDY_TASK)
def forget_expired() -> None:
    invitations.forget_expired()
    call_command("clearsessions")


@signals.task_prerun.connect
def drop_broken_connections(**_: Any) -> None:
    close_old_connections()


@signals.beat_init.connect
def start_at_once(**_: Any) -> None:
    """Beat keeps no state, so it cannot know whether the machine was off at the daily hour."""
    app.send_task(SWEEP_TASK)
    app.send_task(CATCH_UP_TASK)
