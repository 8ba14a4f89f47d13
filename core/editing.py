"""How every interface changes a stored row: only the fields that were changed, on the row as it is under its lock."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import IntegrityError, OperationalError, transaction
from django.db.models import Model
from psycopg.errors import DeadlockDetected, ForeignKeyViolation, UniqueViolation

from core import locks
from core.errors import Refusal

Row = TypeVar("Row", bound=Model)
# Takes the row, and the names of the fields that are about to change.
Locker = Callable[[Any, Collection[str]], None]
COLLIDED = "Somebody changed the same records at the same moment, so nothing was stored: try again."

_LOCKERS: dict[type[Model], Locker] = {}


class Conflict(Refusal):
    """Somebody else has changed what this edit changes. `current` has today's value of each such field."""

    def __init__(self, message: str, current: Mapping[str, Any]) -> None:
        super().__init__(message)
        self.current = current


def locks_for(*models: type[Model]) -> Callable[[Locker], Locker]:
    """Names the function that takes the locks which come before these models' rows. `core.locks` has the order."""

    def register(locker: Locker) -> Locker:
        _LOCKERS.update(dict.fromkeys(models, locker))
        return locker

    return register


@contextmanager
def locked(row: Row, changed: Collection[str]) -> Iterator[Row]:
    """Gives the row as it is now, which nobody else can change until the block ends."""
    model = type(row)
    with transaction.atomic():
        if model in _LOCKERS:
            _LOCKERS[model](row, changed)
        else:
            locks.beside_others()
        fresh = model._base_manager.select_for_update(no_key=True).filter(pk=row.pk).first()
        if fresh is None:
            raise Refusal(f"Somebody has deleted this {model._meta.verbose_name}.")
        yield fresh


def clashes(seen: Any, current: Any, wanted: Any) -> bool:
    """Whether storing `wanted` would undo a change that its author has not seen."""
    return current != seen and current != wanted


def merged_lines(seen: list[str], current: list[str], wanted: list[str]) -> list[str]:
    """Lists of names never clash: what one person added or removed is applied to the list as it is now."""
    kept = [line for line in current if line in wanted or line not in seen]
    return [*kept, *(line for line in wanted if line not in seen and line not in kept)]


def is_collision(error: Exception) -> bool:
    """Validation cannot see what another request has not committed yet."""
    causes = (DeadlockDetected, ForeignKeyViolation, UniqueViolation)
    return isinstance(error, IntegrityError | OperationalError) and isinstance(error.__cause__, causes)
