"""How a lower app tells the higher ones that something happened."""

from collections.abc import Callable
from typing import Generic, TypeVar

Details = TypeVar("Details")


class Event(Generic[Details]):
    """Handlers run in the sender's transaction, and only write rows or create jobs."""

    def __init__(self) -> None:
        self._handlers: list[Callable[[Details], None]] = []

    def connect(self, handler: Callable[[Details], None]) -> None:
        self._handlers.append(handler)

    def send(self, details: Details) -> None:
        for handler in self._handlers:
            handler(details)
