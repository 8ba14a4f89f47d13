import threading
from datetime import time, timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django_celery_beat.models import PeriodicTask
from hypothesis import given, strategies

from core import broker, health, jobs
from core.errors import Refusal
from core.jobs import dispatch, runner
from core.models import Job, JobArrays
from harness.lab import wait_for
from registry.models import Catalogue

pytestmark = pytest.mark.django_db(transaction=True)
gate = threading.Event()


@jobs.kind("make_catalogue", "Make a catalogue", jobs.Rights.of("registry.catalogue"))
def make_catalogue(progress, *, name, gated=False):
    while gated and not gate.wait(0.02):
        progress.part(0, 1, "Waiting")(0.5)
    if not name:
        raise Refusal("It needs a name.")
    return lambda: jobs.Outcome("Made.", Catalogue.objects.create(name=name))


@jobs.kind("make_several", "Make several", jobs.Rights.of("registry.catalogue"))
def make_several(progress, *, names):
    jobs.spread(make_catalogue, [{"name": name} for name in names], progress)
    return lambda: jobs.Outcome("Made all.")


def state(job):
    job.refresh_from_db()
    return job.state, job.message


@pytest.fixture
def running():
    """A job in another thread, which ends once the gate opens."""
    gate.clear()
    job = jobs.enqueue(make_catalogue, name="A", gated=True)
    thread = threading.Thread(target=lambda: (jobs.run(job.id), connection.close()))
    thread.start()
    wait_for(lambda: state(job) == ("running", "Waiting"))
    yield job, lambda: (gate.set(), thread.join())
    gate.set()
    thread.join()


def test_job_delivered_twice_runs_once(running):
    job, finish = running
    jobs.run(job.id)
    finish()
    jobs.run(job.id)
    assert (state(job), job.attempts, job.result) == (("done", "Made."), 1, Catalogue.objects.get())


def test_cancelled_job_stores_nothing_and_can_run_again(running):
    job, finish = running
    jobs.cancel(job=job)
    finish()
    assert (state(job)[0], Catalogue.objects.count()) == ("cancelled", 0)
    jobs.retry(job=job)
    jobs.run(job.id)
    assert (state(job)[0], Catalogue.objects.count()) == ("done", 1)


def test_sweep_resends_what_the_broker_missed_but_not_what_is_running(running, monkeypatch):
    missed = jobs.enqueue(make_catalogue, name="B")  # no broker runs in this home
    sent = []
    monkeypatch.setattr(dispatch, "_send", lambda job: sent.append(job) or True)
    jobs.sweep()
    assert sent == [missed]


def test_sweep_piles_no_copies_onto_a_queue_that_is_busy(monkeypatch):
    waiting = jobs.enqueue(make_catalogue, name="A")
    Job.objects.update(sent_at=timezone.now() - timedelta(hours=1))
    sent = []
    monkeypatch.setattr(dispatch, "_send", sent.append)
    for length, expected in ((1, []), (0, [waiting])):
        monkeypatch.setattr(broker, "queue_lengths", lambda queues, length=length: {"long": length})
        jobs.sweep()
        assert sent == expected


def test_job_that_keeps_killing_its_worker_is_given_up():
    job = jobs.enqueue(make_catalogue, name="A")
    Job.objects.update(state="running", attempts=runner.MOST_ATTEMPTS)
    jobs.run(job.id)
    assert state(job) == ("failed", "The job was cut short 3 times.")


def test_parent_does_its_childrens_work_when_no_worker_is_free():
    job = jobs.enqueue(make_several, names=["A", "B"])
    jobs.run(job.id)
    assert (state(job)[0], job.children.filter(state="done").count(), Catalogue.objects.count()) == ("done", 2, 2)


def test_refusal_of_a_child_is_the_parents_message():
    job = jobs.enqueue(make_several, names=["A", ""])
    jobs.run(job.id)
    assert state(job) == ("failed", "It needs a name.")


def test_shares_of_a_parent_that_ended_unseen_are_called_off():
    parent = jobs.enqueue(make_several, names=[])
    child = jobs.enqueue(make_catalogue, parent=parent, name="A")
    JobArrays.objects.create(job=parent, content=b"")
    jobs.cancel(job=parent)
    jobs.sweep()
    assert (state(child)[0], JobArrays.objects.count()) == ("cancelled", 0)
    with pytest.raises(Refusal, match="a share of job"):
        jobs.retry(job=child)


def test_shares_cover_every_item_once_and_shrink_when_others_help(monkeypatch):
    @given(strategies.integers(1, 3000), strategies.floats(0.001, 100), strategies.integers(0, 20))
    def covers(count, item_s, others):
        monkeypatch.setattr(health, "workers_elsewhere", lambda: others)
        assert [item for share in jobs.divide(count, item_s, 60) for item in range(count)[share]] == list(range(count))

    covers()
    for others, sizes in ((0, [40]), (1, [10, 10, 5, 5, 3, 3, 2, 2])):
        monkeypatch.setattr(health, "workers_elsewhere", lambda others=others: others)
        assert [share.stop - share.start for share in jobs.divide(40, 1, 60)] == sizes


def test_schedule_that_was_missed_fires_once_and_no_copies_wait_for_a_worker():
    task = jobs.keep_schedule("T", kind="make_several", every="week", at=time(2), enabled=True, names=[])

    def fire(days_ago):
        PeriodicTask.objects.filter(id=task.id).update(last_run_at=timezone.now() - timedelta(days=days_ago))
        jobs.start_due()
        return Job.objects.count()

    assert [fire(-1), fire(30), fire(30)] == [0, 1, 1]
    jobs.run(Job.objects.get().id)
    assert fire(30) == 2
