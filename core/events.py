"""How a lower app tells the higher ones that something happened."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

Details = TypeVar("Details")

_held: ContextVar[list[tuple["Event[Any]", Any]] | None] = ContextVar("held_events", default=None)


class Event(Generic[Details]):
    """Handlers run in the sender's transaction, and only write rows or create jobs."""

    def __init__(self) -> None:
        self._handlers: list[Callable[[Details], None]] = []

    def connect(self, handler: Callable[[Details], None]) -> None:
        self._handlers.append(handler)

    def send(self, details: Details) -> None:
        if (held := _held.get()) is None:
            for handler in self._handlers:
                handler(details)
        elif (self, details) not in held:
            held.append((self, details))


@contextmanager
def gathered() -> Iterator[None]:
    """Sends each event once, at the end, so that a thousand new results do not score a blind test a thousand times."""
    held: list[tuple[Event[Any], Any]] = []
    token = _held.set(held)
    try:
        yield
    finally:
        _held.reset(token)
    for event, details in held:
        event.send(details)
