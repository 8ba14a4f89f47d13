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
class Rights:
    """The permissions that it takes to see a job, and to cancel it or run it again."""

    view: str
    control: str

    @classmethod
    def of(cls, model: str, verb: str = "add") -> "Rights":
        """For a job that adds to, or otherwise works on, a model such as `registry.compound`."""
        app, _, name = model.partition(".")
        return cls(f"{app}.view_{name}", f"{app}.{verb}_{name}")


@dataclass(frozen=True)
class Kind:
    """A kind of job.

    Its handler takes a `Progress` and the job's parameters, does the slow work outside any transaction, and returns
    the function that stores the result. That one runs in the transaction that marks the job done, so a job that is
    killed and taken up again stores its result once.

    Jobs and schedules store the name and the parameters. So a released name never changes, and a parameter that is
    added later needs a default.
    """

    name: str
    title: str
    # None for an import, whose importer has the rights.
    rights: Rights | None
    queue: Queue
    handler: Callable[..., Finish]


KINDS: dict[str, Kind] = {}


def kind(
    name: str, title: str, rights: Rights | None, queue: Queue = Queue.LONG
) -> Callable[[Callable[..., Finish]], Kind]:
    def register(handler: Callable[..., Finish]) -> Kind:
        assert name not in KINDS, f"Two kinds of job are named {name}."
        KINDS[name] = Kind(name, title, rights, queue, handler)
        return KINDS[name]

    return register
