"""The Celery app and its schedule."""

from celery import Celery
from celery.schedules import crontab
from django.conf import settings

from pulseline.jobs.kinds import DEFAULT_QUEUE
from pulseline.jobs.sweep import SWEEP_EVERY_S
from worker import embedded_broker

SWEEP_TASK, CATCH_UP_TASK = "pulseline.sweep", "pulseline.catch_up"
MAIL_TASK, ROSTERS_TASK = "pulseline.send_notices", "pulseline.announce_rosters"
INVITATIONS_TASK, TIDY_TASK = "pulseline.send_invitations", "pulseline.tidy"
MAIL_EVERY_S, INVITATIONS_EVERY_S = 60, 10

# Celery's Django fix-up would put the working folder first on the import path, and reconnect for every task.
app = Celery("pulseline", broker=settings.BROKER_URL, include=["worker.tasks"], fixups=[])
app.conf.update(
    accept_content=["json"],
    task_default_queue=DEFAULT_QUEUE,
    task_ignore_result=True,
    # Jobs are rows with leases, so neither late acknowledgement nor remote control has anything to add.
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "sweep": {"task": SWEEP_TASK, "schedule": SWEEP_EVERY_S, "options": {"expires": 5 * SWEEP_EVERY_S}},
        "catch-up": {"task": CATCH_UP_TASK, "schedule": crontab(hour=3, minute=10)},
        "mail": {"task": MAIL_TASK, "schedule": MAIL_EVERY_S, "options": {"expires": MAIL_EVERY_S}},
        "invitations": {
            "task": INVITATIONS_TASK,
            "schedule": INVITATIONS_EVERY_S,
            "options": {"expires": MAIL_EVERY_S},
        },
        "tidy": {"task": TIDY_TASK, "schedule": crontab(hour=3, minute=0)},
        "rosters": {"task": ROSTERS_TASK, "schedule": crontab(minute=5)},
    },
)
app.set_default()
embedded_broker.configure(app)
