"""Gets jobs to the workers."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Now

from core import audit, broker, locks
from core.errors import Refusal
from core.jobs.kinds import KINDS, Kind, Queue
from core.locks import Lock
from core.models import Job, JobArrays

TASK = "run_job"
RESEND_AFTER = timedelta(seconds=5)
NEVER_SENT = datetime.fromtimestamp(0, UTC)

_kept_local = ContextVar("kept_local", default=False)


def enqueue(kind: Kind, *, title: str = "", parent: Job | None = None, **parameters: Any) -> Job:
    job = Job.objects.create(
        kind=kind.name,
        title=title or kind.title,
        parameters=parameters,
        parent=parent,
        created_by_id=audit.current_user_id(),
    )
    if not _kept_local.get():
        transaction.on_commit(lambda: _send(job))
    return job


@transaction.atomic
def enqueue_once(kind: Kind, *, title: str = "", **parameters: Any) -> Job:
    """Gives the same job again while it is unfinished, so that asking twice does nothing twice."""
    locks.hold_until_commit(Lock.ENQUEUEING)
    unfinished = Job.objects.filter(kind=kind.name, parameters=parameters, state__in=Job.UNFINISHED)
    return unfinished.first() or enqueue(kind, title=title, **parameters)


@contextmanager
def kept_local() -> Iterator[None]:
    """Jobs created in here are not sent to a worker: the caller runs them."""
    token = _kept_local.set(True)
    try:
        yield
    finally:
        _kept_local.reset(token)


def _claimed(by: str | None = None) -> RawSQL:
    return RawSQL(
        "SELECT objid::bigint FROM pg_locks LEFT JOIN pg_stat_activity USING (pid) "
        "WHERE locktype = 'advisory' AND objsubid = 2 AND classid = %s AND (%s OR application_name = %s) "
        "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
        [int(Lock.JOB), by is None, by or ""],
    )


def unclaimed() -> QuerySet[Job]:
    """The unfinished jobs that nobody is working on, oldest first."""
    return Job.objects.filter(state__in=Job.UNFINISHED).exclude(id__in=_claimed()).order_by("id")


def sweep() -> None:
    """Resends the jobs whose worker died, and those that the broker never got or has lost."""
    clear_leftovers()
    # While a queue holds messages its workers are busy, and more copies would only pile up.
    lengths = broker.queue_lengths(list(Queue))
    crowded = [kind.name for kind in KINDS.values() if lengths.get(kind.queue)]
    lost = Q(sent_at__lt=Now() - RESEND_AFTER) & ~Q(kind__in=crowded)
    abandoned = Q(state=Job.State.RUNNING, sent_at__lt=F("heartbeat_at"))
    for job in unclaimed().filter(lost | abandoned | Q(sent_at=NEVER_SENT)):
        if not _send(job):
            break


def clear_leftovers() -> None:
    """Of jobs that ended without the chance to do it themselves."""
    call_off(Job.objects.filter(parent__finished_at__isnull=False))
    JobArrays.objects.filter(job__finished_at__isnull=False).delete()


def call_off(jobs: QuerySet[Job], message: str = "It is no longer needed.") -> int:
    return jobs.filter(state__in=Job.UNFINISHED).update(state=Job.State.CANCELLED, message=message, finished_at=Now())


def refund_attempts(application_name: str) -> None:
    """Gives their attempt back to the jobs of workers that are about to be stopped on purpose."""
    running = Job.objects.filter(state=Job.State.RUNNING, id__in=_claimed(by=application_name))
    running.update(attempts=F("attempts") - 1)


def cancel(*, job: Job) -> None:
    if not call_off(Job.objects.filter(id=job.id), "Cancelled."):
        raise Refusal("The job has already ended.")


def retry(*, job: Job) -> None:
    if job.parent_id:
        raise Refusal(f"This is a share of job {job.parent_id}: run that one again.")
    ended = Job.objects.filter(id=job.id, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if not ended.update(state=Job.State.QUEUED, attempts=0, progress=0, message="", finished_at=None):
        raise Refusal("Only a failed or cancelled job can be run again.")
    transaction.on_commit(lambda: _send(job))


def _send(job: Job) -> bool:
    queue = KINDS[job.kind].queue if job.kind in KINDS else Queue.SHORT
    row = Job.objects.filter(id=job.id)
    # Noted first, so that a heartbeat of the worker that takes it is always the later of the two.
    row.update(sent_at=Now())
    with suppress(broker.Down), broker.connected() as link:
        _celery().send_task(TASK, [job.id], queue=str(queue), connection=link, retry=False)
        return True
    row.update(sent_at=NEVER_SENT)
    return False


@cache
def _celery() -> Any:
    from celery import Celery

    return Celery(broker=settings.CELERY_BROKER_URL, set_as_current=False)
