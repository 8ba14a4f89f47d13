"""PostgreSQL advisory locks, which hold across machines and end with their connection.

Writers cannot deadlock, because each takes its locks in this order:

1. `beside_others`, or `alone` if it changes what assays share or which compound is which;
2. `one_assay` and then that assay's row, or `any_assays`;
3. `new_compounds`;
4. `registration`, or VERSIONING;
5. any other rows.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum

from django.db import Error, connection


class Lock(IntEnum):
    MIGRATION = 1
    JOB = 2
    REGISTRATION = 3
    VERSIONING = 4
    ENQUEUEING = 5
    LAB = 6
    NEW_COMPOUNDS = 7
    ASSAYS = 8


@contextmanager
def held(lock: Lock) -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, 0)", [int(lock)])
        try:
            yield
        finally:
            with suppress(Error):  # a connection that is lost has let go already
                cursor.execute("SELECT pg_advisory_unlock(%s, 0)", [int(lock)])


def hold_until_commit(lock: Lock) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, 0)", [int(lock)])


def _share_until_commit(lock: Lock) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock_shared(%s, 0)", [int(lock)])


def beside_others() -> None:
    _share_until_commit(Lock.LAB)


def alone() -> None:
    """Waits for the other writers, and keeps new ones waiting until the commit. Readers carry on."""
    hold_until_commit(Lock.LAB)


def one_assay() -> None:
    beside_others()
    _share_until_commit(Lock.ASSAYS)


def any_assays() -> None:
    """For a long writer that may lock several assays, in any order. Work on the registry carries on."""
    beside_others()
    hold_until_commit(Lock.ASSAYS)


def new_compounds() -> None:
    """For a writer that may register several. Two of these could each wait for a key that the other has taken."""
    beside_others()
    hold_until_commit(Lock.NEW_COMPOUNDS)


def registration() -> None:
    """One short change to the registry at a time, so that each sees the names and batches of the one before."""
    beside_others()
    hold_until_commit(Lock.REGISTRATION)
