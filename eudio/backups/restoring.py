"""Puts a backup in the place of an empty database, in one transaction."""

import gzip
import re
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import psycopg
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction

from core import locks
from core.errors import Refusal
from core.models import StoredFile
from core.parallel import batched
from core.progress import SILENT, Progress
from eudio import first_use, schema
from eudio.backups import writing
from registry.chemistry import solvents
from registry.models import Solvent

LAB_APPS = ("registry", "experiments", "modelling")
LAST_COMMENT = b"-- PostgreSQL database dump complete\n"
COPY = re.compile(rb"COPY (\S+) .*FROM stdin;\n")
# For psql only, or unknown to servers older than the pg_dump that wrote them.
PASSED_OVER = (b"\\restrict ", b"\\unrestrict ", b"SET transaction_timeout ")


def restore(path: Path, progress: Progress = SILENT) -> None:
    """A backup of an earlier version is then migrated. The file itself is the backup before that upgrade."""
    size = _check(path)
    with locks.held(locks.Lock.MIGRATION):
        try:
            with transaction.atomic():
                _drop_if_empty()
                _load(path, size, progress.part(0, 0.9, "Restoring"))
                schema.refuse_newer(str(path))
        except psycopg.Error as error:
            raise Refusal(f"Nothing was restored: {str(error).splitlines()[0]}.") from error
        progress.part(0.9, 1, "Bringing the tables up to date")
        ContentType.objects.clear_cache()
        schema.migrate()
    first_use.prepare_database()
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _check(path: Path) -> int:
    """Reads it to the end, where the checksum is. Returns its unpacked size."""
    try:
        if not writing.begins_with(path, writing.FIRST_LINE):
            raise Refusal(f"{path} is not a backup of Eudio's.")
        with gzip.open(path) as packed:
            tail = b""
            while chunk := packed.read(writing.CHUNK_BYTES):
                tail = (tail + chunk)[-1000:]
            if LAST_COMMENT not in tail:
                raise EOFError
            return packed.tell()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Refusal(f"{path} is damaged or incomplete: restore another backup.") from error
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error


def _drop_if_empty() -> None:
    """Empty means as first use leaves it: the administrator may have logged in or made a token, and no more."""
    tables = connection.introspection.table_names()
    listed = ", ".join(map(connection.ops.quote_name, tables))
    if foreign := set(tables) - {*connection.introspection.django_table_names(), "django_migrations"}:
        raise Refusal(f"The database has the table {min(foreign)}, which is not Eudio's: restore into an empty one.")
    # Before the lock, so that a mistaken call does not hold up a lab's site; and under it, so that nothing slips in.
    _refuse_data()
    while not _try_lock(listed):
        time.sleep(0.05)
    _refuse_data()
    with connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE {listed} CASCADE")
        cursor.execute(
            "SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = current_schema()::regnamespace "
            "AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')"
        )
        for (function,) in cursor.fetchall():
            cursor.execute(f"DROP ROUTINE {function}")


def _try_lock(tables: str) -> bool:
    """All or none, since waiting for one while holding others can deadlock with the site's queries."""
    with suppress(psycopg.errors.LockNotAvailable), transaction.atomic():
        connection.connection.execute(f"LOCK {tables} NOWAIT")
        return True
    return False


def _refuse_data() -> None:
    models: list[Any] = [StoredFile, *(model for app in LAB_APPS for model in apps.get_app_config(app).get_models())]
    rows = [model._base_manager.all() for model in models if model is not Solvent]
    rows += [User.objects.exclude(username=first_use.ADMINISTRATOR)]
    rows += [Solvent.objects.exclude(name__in=[liquid.name for liquid in solvents.standard()])]
    if any(found.exists() for found in rows):
        raise Refusal("This Eudio already has data: restore into a new EUDIO_HOME, or an empty database.")


def _load(path: Path, size: int, progress: Progress) -> None:
    """Without psql, so that the transaction is ours and the server may be of any version."""
    with gzip.open(path) as packed, connection.connection.cursor() as cursor:
        lines: Iterator[bytes] = iter(packed)
        statements: list[bytes] = []
        for line in lines:
            if copying := COPY.fullmatch(line):
                cursor.execute(b"".join(statements))
                statements = _molecules_as_text(cursor, copying[1].decode())
                with cursor.copy(line) as copy:
                    for rows in batched(takewhile(b"\\.\n".__ne__, lines), 100):
                        copy.write(b"".join(rows))
                        progress(packed.tell() / size)
            elif not line.startswith(PASSED_OVER):
                statements.append(line)
        cursor.execute(b"".join(statements))
        cursor.execute("RESET ALL")
    connection.ensure_timezone()


def _molecules_as_text(cursor: psycopg.Cursor, table: str) -> list[bytes]:
    """Lets a table's `mol` columns take any text, and returns the statements that change them back.

    One structure that an older cartridge rejects would otherwise stop the restore. It becomes NULL, as in registration.
    """
    cursor.execute(
        "SELECT attname FROM pg_attribute JOIN pg_type ON oid = atttypid "
        "WHERE attrelid = %s::regclass AND typname = 'mol'",
        [table],
    )
    back = []
    for (column,) in cursor.fetchall():
        alter = f'ALTER TABLE {table} ALTER "{column}" TYPE'
        cursor.execute(f"{alter} text")
        back.append(f'{alter} public.mol USING public.mol_from_smiles(textout("{column}"));\n'.encode())
    return back
