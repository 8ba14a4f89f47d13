import threading

import pytest
from django.db import connection

from core import jobs
from core.errors import Refusal
from core.jobs import dispatch, runner
from core.models import Job
from registry.models import Catalogue
from tests.lab import wait_for

pytestmark = pytest.mark.django_db(transaction=True)
gate = threading.Event()


@jobs.kind("Make a catalogue")
def make_catalogue(progress, *, name, gated=False):
    while gated and not gate.wait(0.02):
        progress.part(0, 1, "Waiting")(0.5)
    if not name:
        raise Refusal("It needs a name.")
    return lambda: jobs.Outcome("Made.", Catalogue.objects.create(name=name))


@jobs.kind("Make several")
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
    monkeypatch.setattr(dispatch, "_send", sent.append)
    jobs.sweep()
    assert sent == [missed]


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
