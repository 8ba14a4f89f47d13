"""A request hands slow work to a job. It may wait for that for a while, but only a few do at a time."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import connection
from django.http import HttpRequest, HttpResponse

from core import health
from core.errors import Refusal
from core.models import Job

USUAL_PATIENCE_S, POLL_S = 60, 0.25
# Of the eight threads of each web process.
_waiters = threading.BoundedSemaphore(2)
_patience_s: ContextVar[float | None] = ContextVar("patience_s", default=None)


class NotYet(Refusal):
    def __init__(self, job: Job) -> None:
        super().__init__(f"This takes a while, so job {job.id} ({job}) is working on it. Ask again once that is done.")
        self.job = job


def in_request() -> bool:
    return _patience_s.get() is not None


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    token = _patience_s.set(seconds)
    try:
        yield
    finally:
        _patience_s.reset(token)


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def mark(request: HttpRequest) -> HttpResponse:
        with patience(USUAL_PATIENCE_S):
            return get_response(request)

    return mark


def wait_for(job: Job) -> None:
    """Returns once the job is done. Raises NotYet where waiting is in vain, or would hold up other requests."""
    if connection.in_atomic_block or "worker" not in health.alive() or not _waiters.acquire(blocking=False):
        raise NotYet(job)
    try:
        deadline = time.monotonic() + (_patience_s.get() or 0)
        while not job.finished and time.monotonic() < deadline:
            time.sleep(POLL_S)
            job.refresh_from_db(fields=["state", "message"])
    finally:
        _waiters.release()
    if not job.finished:
        raise NotYet(job)
    if job.state != Job.State.DONE:
        raise Refusal(f"Job {job.id} ({job}) was to do this, and is {job.state}. {job.message}")
