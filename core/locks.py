"""PostgreSQL advisory locks, which hold across machines and end with their connection."""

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
