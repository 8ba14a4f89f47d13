from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Model


class Queue(StrEnum):
    SHORT = "short"
    LONG = "long"
    # Served where the scheduler runs, so that backups gather in one folder.
    BACKUP = "backup"


@dataclass(frozen=True)
class Outcome:
    summary: str
    result: Model | None = None


Finish = Callable[[], Outcome]


@dataclass(frozen=True)
class Kind:
    """A kind of job.

    Its handler takes a `Progress` and the job's parameters, does the slow work outside any transaction, and returns
    the function that stores the result. That one runs in the transaction that marks the job done, so a job that is
    killed and taken up again stores its result once.
    """

    name: str
    title: str
    queue: Queue
    handler: Callable[..., Finish]


KINDS: dict[str, Kind] = {}


def kind(title: str, queue: Queue = Queue.LONG) -> Callable[[Callable[..., Finish]], Kind]:
    def register(handler: Callable[..., Finish]) -> Kind:
        KINDS[handler.__name__] = Kind(handler.__name__, title, queue, handler)
        return KINDS[handler.__name__]

    return register
