"""Putting jobs in line and sending them to the broker. A message carries only an id, and may be lost or doubled."""

import logging
from collections.abc import Collection
from datetime import timedelta
from functools import partial
from itertools import product

from celery import current_app
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from pulseline.jobs.kinds import KINDS
from pulseline.jobs.models import UNFINISHED, Job, Status
from pulseline.teams.scoping import current_team_id, team_scope

RUN_TASK = "pulseline.run_job"
# Teams take turns: each has at most this many jobs in a queue or running from it.
TEAM_WINDOW = 4
RESEND_AFTER = (timedelta(seconds=8), timedelta(minutes=5))

logger = logging.getLogger(__name__)


def enqueue_once(kind: str, *, athlete_id: int) -> Job:
    """A job of its own, for work that another request would not repeat, such as importing one upload."""
    job = Job.objects.create(kind=kind, athlete_id=athlete_id, coalesces=False)
    dispatch_on_commit()
    return job


@transaction.atomic(savepoint=False)
def enqueue(kinds: Collection[str], *, athlete_ids: Collection[int]) -> None:
    """See that each kind runs for each athlete, starting after this transaction, however often it is asked for."""
    jobs = Job.objects.filter(athlete_id__in=athlete_ids, kind__in=list(kinds), coalesces=True)
    missing = set(product(athlete_ids, kinds)) - set(jobs.select_for_update().values_list("athlete_id", "kind"))
    jobs.filter(status=Status.RUNNING).update(rerun=True)
    _restart(jobs.exclude(status__in=UNFINISHED))
    new = [Job(kind=kind, athlete_id=athlete_id, coalesces=True) for athlete_id, kind in sorted(missing)]
    Job.objects.bulk_create(new, ignore_conflicts=True)


def retry(job: Job) -> None:
    _restart(Job.objects.filter(pk=job.pk, status=Status.FAILED))


def _restart(jobs: QuerySet[Job]) -> None:
    jobs.update(**requeued(), attempts=0, error="")
    dispatch_on_commit()


def requeued() -> dict[str, object]:
    return {"status": Status.QUEUED, "queued_at": timezone.now(), "due_at": None, "claim": None, "rerun": False}


def outstanding_jobs() -> QuerySet[Job]:
    """What keeps results from being up to date. A refused upload added no data, so it does not."""
    return Job.objects.filter(Q(status__in=UNFINISHED) | Q(status=Status.FAILED, coalesces=True))


def count_outstanding(athlete_ids: Collection[int]) -> dict[int, tuple[int, int]]:
    """For each athlete, how many jobs are outstanding, and how many of those have failed."""
    jobs = outstanding_jobs().filter(athlete_id__in=athlete_ids).values_list("athlete_id")
    counts = jobs.annotate(every=Count("pk"), failed=Count("pk", filter=Q(status=Status.FAILED)))
    return dict.fromkeys(athlete_ids, (0, 0)) | {pk: (every, failed) for pk, every, failed in counts}


def dispatch_on_commit() -> None:
    transaction.on_commit(partial(dispatch, current_team_id()), robust=True)


def dispatch(team_id: int) -> None:
    """Send as many of a team's ready jobs as its window allows."""
    with team_scope(team_id):
        unfinished = Job.objects.filter(status__in=UNFINISHED).values_list("kind")
        counts = list(unfinished.annotate(sent=Count("due_at"), every=Count("pk")))
        for queue in {kind.queue for kind in KINDS.values()}:
            own = [row for row in counts if row[0] in KINDS and KINDS[row[0]].queue == queue]
            room = TEAM_WINDOW - sum(sent for _, sent, _ in own)
            if room > 0 and (waiting := [name for name, sent, every in own if sent < every]):
                unsent = Job.objects.filter(ready(waiting), status=Status.QUEUED, due_at=None)
                for job in unsent.order_by("queued_at")[:room]:
                    _send(job, queue)


def ready(names: list[str]) -> Q:
    any_kind = Q()
    for after in {KINDS[name].after for name in names}:
        blockers = Job.objects.filter(athlete_id=OuterRef("athlete_id"), kind__in=after, status__in=UNFINISHED)
        any_kind |= Q(~Exists(blockers), kind__in=[name for name in names if KINDS[name].after == after])
    regardless = [name for name in names if KINDS[name].is_owed]
    return any_kind & (Q(team__is_suspended=False) | Q(kind__in=regardless))


def _send(job: Job, queue: str) -> None:
    # A job that has waited long is probably behind a backlog, which more messages would only lengthen.
    now, (soonest, latest) = timezone.now(), RESEND_AFTER
    due_at = now + min(max(now - job.queued_at, soonest), latest)
    if Job.objects.filter(pk=job.pk, status=Status.QUEUED, due_at=None).update(due_at=due_at):
        try:
            current_app.send_task(RUN_TASK, [job.pk], queue=queue, retry=False, ignore_result=True)
        except Exception:
            logger.exception("The broker did not take job %s; the sweep will send it again.", job.pk)
