"""Gets jobs to the workers."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.db.models.expressions import RawSQL
from django.utils import timezone

from core import audit
from core.errors import Refusal
from core.jobs.kinds import KINDS, Kind
from core.locks import Lock
from core.models import Job

TASK = "run_job"
RESEND_AFTER = timedelta(seconds=30)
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


@contextmanager
def kept_local() -> Iterator[None]:
    """Jobs created in here are not sent to a worker: the caller runs them."""
    token = _kept_local.set(True)
    try:
        yield
    finally:
        _kept_local.reset(token)


def sweep() -> None:
    """Resends the jobs that the broker may have lost, and those whose worker died."""
    claimed = RawSQL(
        "SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND classid = %s "
        "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
        [int(Lock.JOB)],
    )
    now = timezone.now()
    overdue = Q(state__in=Job.UNFINISHED, sent_at__lt=now - RESEND_AFTER)
    just_abandoned = Q(state=Job.State.RUNNING, sent_at__lt=F("heartbeat_at"))
    for job in Job.objects.filter(overdue | just_abandoned).exclude(id__in=claimed).order_by("id"):
        _send(job)


def cancel(*, job: Job) -> None:
    stopped = {"state": Job.State.CANCELLED, "message": "Cancelled.", "finished_at": timezone.now()}
    if not Job.objects.filter(id=job.id, state__in=Job.UNFINISHED).update(**stopped):
        raise Refusal("The job has already ended.")


def retry(*, job: Job) -> None:
    ended = Job.objects.filter(id=job.id, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if not ended.update(state=Job.State.QUEUED, attempts=0, progress=0, message="", finished_at=None):
        raise Refusal("Only a failed or cancelled job can be run again.")
    transaction.on_commit(lambda: _send(job))


def _send(job: Job) -> None:
    from kombu.exceptions import OperationalError

    sent_at = NEVER_SENT  # so that, with the broker down, the next sweep tries again
    with suppress(OperationalError), _celery().connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
        _celery().send_task(TASK, [job.id], queue=str(KINDS[job.kind].queue), connection=broker, retry=False)
        sent_at = timezone.now()
    Job.objects.filter(id=job.id).update(sent_at=sent_at)


@cache
def _celery() -> Any:
    from celery import Celery

    return Celery(broker=settings.CELERY_BROKER_URL, set_as_current=False)
