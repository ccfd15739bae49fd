"""Running a job: claim it, keep the lease alive, and commit only while the claim holds."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from pulseline.jobs.models import Job, Status
from pulseline.jobs.queue import dispatch, ready, requeued
from pulseline.teams.locking import team_transaction
from pulseline.teams.scoping import all_teams, team_scope

LEASE = timedelta(seconds=10)
MAX_ATTEMPTS = 5
# Long work on the default queue stops after about this long and continues later.
TURN_S = 1.0
WORKER_STOPPED = "The worker stopped each time, perhaps for lack of memory."

Item = TypeVar("Item")
logger = logging.getLogger(__name__)


class JobError(Exception):
    """A failure that another attempt would not mend. Its message is shown to the user."""


class LeaseLostError(Exception):
    pass


class Lease:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.has_more = False
        self.recruits: list[Lease] = []

    @contextmanager
    def commit(self) -> Iterator[None]:
        """A transaction for results, refused if the job has gone to another worker or been deleted."""
        with team_transaction():
            if not _renew(self.held()):
                raise LeaseLostError
            yield

    def recruit(self, count: int) -> list["Lease"]:
        """Also claim up to this many waiting jobs of the same kind, from any team. They end as this one does.

        Only first attempts keep company, so a job that breaks a batch, or a batch too large, is tried again one by one.
        """
        if self.job.attempts > 1 or count < 1:
            return []
        with all_teams():
            waiting = Job.objects.filter(ready([self.job.kind]), status=Status.QUEUED, attempts=0)
            oldest = list(waiting.order_by("queued_at").values_list("pk", flat=True)[:count])
            _claim(Job.objects.filter(pk__in=oldest, status=Status.QUEUED, attempts=0), self.job.claim)
            self.recruits = [Lease(job) for job in _sharing_claim(self).exclude(pk=self.job.pk)]
        return self.recruits

    def continue_later(self) -> None:
        """Go to the back of the queue when the handler returns, so that other jobs get their turn."""
        self.has_more = True

    def one_turn(self, items: Sequence[Item]) -> Iterator[Item]:
        """As many items as fit in a turn, and at least one. If any are left, the job continues later."""
        deadline = time.monotonic() + TURN_S
        for done, item in enumerate(items):
            if done and time.monotonic() > deadline:
                self.continue_later()
                return
            yield item

    def held(self) -> QuerySet[Job]:
        return _sharing_claim(self).filter(pk=self.job.pk)


def run_job(job_id: int) -> None:
    claim = uuid.uuid4()
    with all_teams():
        _claim(Job.objects.filter(pk=job_id, status=Status.QUEUED, due_at__isnull=False), claim)
        job = Job.objects.filter(pk=job_id, claim=claim).first()
    if job is None:
        return
    lease = Lease(job)
    with team_scope(job.team_id), _renewing(lease):
        try:
            import_string(job.spec.handler)(lease)
        except LeaseLostError:
            logger.info("Job %s was taken over or deleted.", job.pk)
        except JobError as error:
            _finish(lease, str(error))
        except Exception as error:
            logger.exception("Job %s (%s) failed.", job.pk, job.kind)
            with all_teams():
                end_attempt(_sharing_claim(lease), _describe(error))
        else:
            _finish(lease)
    for team_id in {one.job.team_id for one in (lease, *lease.recruits)}:
        dispatch(team_id)


def run_here(job: Job) -> None:
    """Take a turn of the job in this process unless a worker is on it, so that a command needs no running server."""
    jobs = Job.objects.filter(pk=job.pk)
    end_attempt(jobs.filter(status=Status.RUNNING, due_at__lt=timezone.now()), WORKER_STOPPED)
    jobs.filter(status=Status.QUEUED, due_at=None).update(due_at=timezone.now() + LEASE)
    run_job(job.pk)


@transaction.atomic
def end_attempt(jobs: QuerySet[Job], reason: str) -> None:
    """Queue running jobs again, or fail those that have used up their attempts."""
    error = f"Gave up after {MAX_ATTEMPTS} attempts. {reason}"
    spent = jobs.filter(attempts__gte=MAX_ATTEMPTS)
    spent.filter(rerun=False).update(status=Status.FAILED, error=error, finished_at=timezone.now(), claim=None)
    spent.update(**requeued(), attempts=0)
    jobs.update(**requeued())


def _claim(jobs: QuerySet[Job], claim: uuid.UUID | None) -> None:
    jobs.update(status=Status.RUNNING, claim=claim, attempts=F("attempts") + 1, due_at=timezone.now() + LEASE)


def _sharing_claim(lease: Lease) -> QuerySet[Job]:
    """The job and those that it has recruited, as far as the scope reaches."""
    return Job.objects.filter(claim=lease.job.claim, status=Status.RUNNING)


def _renew(jobs: QuerySet[Job]) -> bool:
    return bool(jobs.update(due_at=timezone.now() + LEASE))


def _describe(error: Exception) -> str:
    """Enough for a user to report. The exception's own text may hold paths or SQL, and stays in the log."""
    cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
    return f"The server met an error ({cause}); its log has the details."


@transaction.atomic
def _finish(lease: Lease, error: str = "") -> None:
    with all_teams():
        jobs = _sharing_claim(lease)
        if error or not lease.has_more:
            status = Status.FAILED if error else Status.DONE
            jobs.filter(rerun=False).update(status=status, error=error, finished_at=timezone.now(), claim=None)
        jobs.update(**requeued(), attempts=0)


@contextmanager
def _renewing(lease: Lease) -> Iterator[None]:
    stop = threading.Event()

    def renew() -> None:
        with all_teams():
            while not stop.wait(LEASE.total_seconds() / 4):
                try:
                    _renew(_sharing_claim(lease))
                except DatabaseError:
                    logger.exception("The lease of job %s was not renewed.", lease.job.pk)
                finally:
                    connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
