"""Background work. Apps declare kinds of job with `kind`, and services start them with `enqueue`."""

from core.jobs.dispatch import TASK, cancel, enqueue, kept_local, retry, sweep
from core.jobs.kinds import KINDS, Finish, Kind, Outcome, Queue, kind
from core.jobs.runner import run
from core.jobs.spreading import spread

__all__ = [
    "KINDS", "TASK", "Finish", "Kind", "Outcome", "Queue",
    "cancel", "enqueue", "kept_local", "kind", "retry", "run", "spread", "sweep",
]  # fmt: skip
