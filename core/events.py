"""How a lower app tells the higher ones that something happened to a row."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

from django.dispatch import Signal

Subject = TypeVar("Subject")

_held: ContextVar[dict[tuple["Event[Any]", Any], None] | None] = ContextVar("held_events", default=None)


class Event(Signal, Generic[Subject]):
    """Handlers run in the announcer's transaction, and only write rows or create jobs."""

    def handled_by(self, handler: Callable[[Subject], None]) -> None:
        self.connect(lambda subject, **details: handler(subject), weak=False)

    def announce(self, subject: Subject) -> None:
        if (held := _held.get()) is None:
            self.send(type(subject), subject=subject)
        else:
            held[self, subject] = None


@contextmanager
def gathered() -> Iterator[None]:
    """Announces each event once, at the end, so that a thousand new results do not score a blind test as often."""
    held: dict[tuple[Event[Any], Any], None] = {}
    token = _held.set(held)
    try:
        yield
    finally:
        _held.reset(token)
    for event, subject in held:
        event.announce(subject)
