"""Runs one job, in a worker or in a command's foreground."""

import logging
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import psycopg
from django.contrib.contenttypes.models import ContentType
from django.db import Error, connection, transaction
from django.db.models import F, QuerySet, TextField, Value
from django.db.models.functions import Concat, Now

from core import audit, disk
from core.errors import Refusal
from core.jobs.kinds import KINDS
from core.locks import Lock
from core.models import Job
from core.progress import Progress

MOST_ATTEMPTS = 3
HEARTBEAT_S = 0.5
# SQLSTATE prefixes: a broken connection, a deadlock, and a server that is shutting down or starting.
PASSING_STATES = ("08", "40", "57P")

logger = logging.getLogger(__name__)


class Superseded(BaseException):
    """The job was cancelled, or is no longer this runner's."""


_current: ContextVar[Job | None] = ContextVar("current_job", default=None)


def current_job() -> Job | None:
    return _current.get()


def run(job_id: int, show: Callable[[float, str], None] | None = None) -> None:
    """Does nothing if the job has ended or somebody else is running it, so a task may be delivered twice."""
    with Claim(job_id, show) as claim:
        if claim.job is None:
            return
        job = claim.job
        entered = _current.set(job)
        try:
            with audit.acting_as(job.created_by_id, job=job.id):
                finish = KINDS[job.kind].handler(Progress(claim.report), **job.parameters)
                with transaction.atomic():
                    # An outcome names its result, so the row can be marked only afterwards.
                    outcome = finish()
                    result = outcome.result and {
                        "result_type": ContentType.objects.get_for_model(outcome.result),
                        "result_id": outcome.result.pk,
                    }
                    if not claim.end(Job.State.DONE, outcome.summary, progress=1, **(result or {})):
                        raise Superseded
        except Superseded:
            pass
        except Refusal as refusal:
            claim.end(Job.State.FAILED, str(refusal))
        except KeyboardInterrupt:
            connection.close()
            claim.end(Job.State.CANCELLED, "Interrupted.")
            raise
        except Exception as error:
            if _is_passing(error):
                raise  # the sweep takes the job up again
            logger.exception("Job %s failed", job.id)
            message = f"An unexpected {type(error).__name__} stopped the job: {error}"
            if disk.is_full_behind(error):
                message = "The disk is full. Free some space, and run the job again."
            claim.end(Job.State.FAILED, message)
        finally:
            _current.reset(entered)


def _is_passing(error: BaseException | None) -> bool:
    while error:
        if isinstance(error, psycopg.OperationalError):
            return error.sqlstate is None or error.sqlstate.startswith(PASSING_STATES)
        error = error.__cause__ or error.__context__
    return False


class Claim:
    """Holds a job's advisory lock and writes its heartbeat, on a connection of its own.

    The lock ends with the process, which tells the sweep at once that the job is abandoned. The second connection
    lets progress show while the handler is inside a transaction.
    """

    def __init__(self, job_id: int, show: Callable[[float, str], None] | None) -> None:
        self.job_id = job_id
        self.job: Job | None = None
        self._show = show
        self._fraction = 0.0
        self._steps: list[str] = []
        self._decided = threading.Event()
        self._released = threading.Event()
        self._lost = False
        self._thread = threading.Thread(target=self._hold, daemon=True)

    def __enter__(self) -> "Claim":
        self._thread.start()
        self._decided.wait()
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
        self._thread.join()

    def report(self, fraction: float, step: str) -> None:
        if self._lost:
            raise Superseded
        self._fraction = fraction
        if step and step not in self._steps[-1:]:
            self._steps.append(step)
        if self._show:
            self._show(fraction, step)

    def end(self, state: Job.State, message: str, **fields: Any) -> bool:
        log = Concat(F("log"), Value("\n".join([*self._steps, message, ""])), output_field=TextField())
        return bool(self._row().update(state=state, message=message, log=log, finished_at=Now(), **fields))

    def _row(self) -> QuerySet[Job]:
        assert self.job
        return Job.objects.filter(id=self.job_id, state=Job.State.RUNNING, started_at=self.job.started_at)

    def _hold(self) -> None:
        try:
            self._take()
            self._decided.set()
            while self.job and not self._lost and not self._released.wait(HEARTBEAT_S):
                step = "".join(self._steps[-1:])
                self._lost = not self._row().update(progress=self._fraction, message=step, heartbeat_at=Now())
            if self.job:
                self._released.wait()
        except Error:
            self._lost = True
        finally:
            self._decided.set()
            connection.close()

    def _take(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_lock(%s, %s::int)", [int(Lock.JOB), self.job_id])
            if not cursor.fetchone()[0]:
                return
        open_job = Job.objects.filter(id=self.job_id, state__in=Job.UNFINISHED)
        now = Now()
        open_job.filter(attempts__gte=MOST_ATTEMPTS).update(
            state=Job.State.FAILED, finished_at=now, message=f"The job was cut short {MOST_ATTEMPTS} times."
        )
        if open_job.update(state=Job.State.RUNNING, attempts=F("attempts") + 1, started_at=now, heartbeat_at=now):
            self.job = Job.objects.get(id=self.job_id)
