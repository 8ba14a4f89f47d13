"""Background work. Apps declare kinds of job with `kind`, and services start them with `enqueue`."""

from core.jobs.dispatch import TASK, cancel, enqueue, enqueue_once, kept_local, refund_attempts, retry, sweep
from core.jobs.kinds import KINDS, Finish, Kind, Outcome, Queue, Rights, kind
from core.jobs.runner import current_job, run
from core.jobs.schedules import keep_schedule, start_due
from core.jobs.spreading import divide, pack, spread, unpack

__all__ = [
    "KINDS",
    "TASK",
    "Finish",
    "Kind",
    "Outcome",
    "Queue",
    "Rights",
    "cancel",
    "current_job",
    "divide",
    "enqueue",
    "enqueue_once",
    "keep_schedule",
    "kept_local",
    "kind",
    "pack",
    "refund_attempts",
    "retry",
    "run",
    "spread",
    "start_due",
    "sweep",
    "unpack",
]  # fmt: skip
