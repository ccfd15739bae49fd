import threading
import time
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from pulseline.jobs import running
from pulseline.jobs.kinds import DEFAULT_QUEUE, KINDS, JobKind
from pulseline.jobs.models import Job
from pulseline.jobs.queue import TEAM_WINDOW, enqueue, enqueue_once
from pulseline.jobs.running import MAX_ATTEMPTS, JobError, run_job
from pulseline.jobs.sweep import sweep
from tests.support.teams import Person, run_jobs, take_messages


class Killed(BaseException):
    """Passes every handler, as a SIGKILL does."""


class Probe:
    def __init__(self):
        self.runs, self.act = [], lambda lease: None

    def __call__(self, lease):
        self.runs.append(lease.job.kind)
        self.act(lease)


handler = None


@pytest.fixture
def probe(owner, athlete, monkeypatch):
    run_jobs()
    monkeypatch.setitem(globals(), "handler", Probe())
    monkeypatch.setitem(KINDS, "probe", JobKind("Probing", f"{__name__}.handler"))
    monkeypatch.setitem(KINDS, "later", JobKind("Following", f"{__name__}.handler", after=("probe",)))
    with owner.scope():
        yield handler


def raising(error):
    def act(lease):
        raise error

    return act


def job():
    return Job.objects.get(kind="probe")


def let_time_pass():
    Job.objects.filter(due_at__isnull=False).update(due_at=timezone.now() - timedelta(seconds=1))
    sweep()


def test_requests_coalesce(probe, athlete):
    for _ in range(5):
        enqueue(["probe"], athlete_ids=[athlete])
    run_jobs()
    assert (probe.runs, job().status) == (["probe"], "done")


def test_a_rolled_back_change_leaves_no_job(probe, athlete):
    with transaction.atomic():
        enqueue(["probe"], athlete_ids=[athlete])
        transaction.set_rollback(True)
    assert not take_messages(DEFAULT_QUEUE)
    assert not Job.objects.filter(kind="probe").exists()


def test_data_that_arrives_during_a_job_causes_one_rerun(probe, athlete):
    probe.act = lambda lease: [enqueue(["probe"], athlete_ids=[athlete]) for _ in range(3) if len(probe.runs) == 1]
    enqueue(["probe"], athlete_ids=[athlete])
    run_jobs()
    assert probe.runs == ["probe", "probe"]


def test_a_job_waits_for_those_it_follows(probe, athlete):
    probe.act = lambda lease: len(probe.runs) < 3 and lease.continue_later()
    enqueue(["later", "probe"], athlete_ids=[athlete])
    run_jobs()
    assert probe.runs == ["probe", "probe", "probe", "later"]


def test_doubled_messages_run_once_even_at_the_same_moment(probe, athlete):
    enqueue(["probe"], athlete_ids=[athlete])
    (job_id,), gate = take_messages(DEFAULT_QUEUE), threading.Barrier(4)

    def work():
        gate.wait()
        run_job(job_id)
        connection.close()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert probe.runs == ["probe"]


def test_a_lost_message_is_sent_again(probe, athlete):
    enqueue(["probe"], athlete_ids=[athlete])
    take_messages(DEFAULT_QUEUE)
    sweep()
    assert not take_messages(DEFAULT_QUEUE)
    let_time_pass()
    run_jobs()
    assert probe.runs == ["probe"]


def test_a_job_that_keeps_killing_its_worker_fails_visibly_and_can_be_retried(probe, api, athlete, owner):
    probe.act = raising(Killed)
    enqueue(["probe"], athlete_ids=[athlete])
    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(Killed):
            run_jobs()
        let_time_pass()
    assert "The worker stopped" in api.results(f"athletes/{athlete}/jobs/")[0]["error"]
    assert "Probing failed" in owner.browser.get(f"/athletes/{athlete}/").text
    state = api.read(f"athletes/{athlete}/")
    assert (state["pending_jobs"], state["failed_jobs"]) == (1, 1)

    probe.act = lambda lease: None
    owner.browser.post(f"/jobs/{job().pk}/retry/")
    run_jobs()
    assert (job().status, job().error, api.read(f"athletes/{athlete}/")["pending_jobs"]) == ("done", "", 0)


def test_a_crash_is_tried_again_and_keeps_its_details_from_users(probe, athlete):
    probe.act = raising(OSError(28, "No space left on device", "/secret/path"))
    enqueue(["probe"], athlete_ids=[athlete])
    run_jobs()
    assert len(probe.runs) == MAX_ATTEMPTS
    assert "No space left on device" in job().error
    assert "secret" not in job().error


def test_an_expected_failure_is_not_tried_again(probe, athlete):
    probe.act = raising(JobError("Nothing to do it with."))
    enqueue(["probe"], athlete_ids=[athlete])
    run_jobs()
    assert (probe.runs, job().status, job().error) == (["probe"], "failed", "Nothing to do it with.")


def test_a_worker_that_lost_its_lease_cannot_commit(probe, athlete):
    committed = []

    def stall_then_commit(lease):
        run = len(probe.runs)
        if run == 1:
            let_time_pass()
            run_jobs()
        with lease.commit():
            committed.append(run)

    probe.act = stall_then_commit
    enqueue(["probe"], athlete_ids=[athlete])
    run_jobs()
    assert (committed, job().status) == ([2], "done")


def test_a_long_job_renews_its_lease(probe, athlete, monkeypatch):
    monkeypatch.setattr(running, "LEASE", timedelta(seconds=0.2))
    renewed = []

    def wait_for_renewal(lease):
        for _ in range(500):
            if job().due_at > lease.job.due_at:
                return renewed.append(True)
            time.sleep(0.02)
        return None

    probe.act = wait_for_renewal
    enqueue(["probe"], athlete_ids=[athlete])
    run_jobs()
    assert renewed == [True]


def test_one_teams_backlog_does_not_hold_up_another(probe, athlete):
    for _ in range(30):
        enqueue_once("probe", athlete_id=athlete)
    with Person.new_owner().scope():
        enqueue_once("later", athlete_id=0)
    run_jobs()
    assert (probe.runs.index("later"), len(probe.runs)) == (TEAM_WINDOW, 31)


def test_health_needs_a_recent_sweep(owner, client):
    assert client.get("/healthz").status_code == 503
    sweep()
    assert client.get("/healthz").status_code == 200
