"""Checks that the database can hold Eudio, and keeps its tables in step with the code."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import ProgrammingError, connection
from django.db.migrations.executor import MigrationExecutor

from core import locks
from core.errors import Refusal
from eudio.backups import rotation
from eudio.models import Backup

# Earlier servers would leave out, without a word, the constraints that count two empty values as equal.
OLDEST_SERVER = 15
OLDEST_CARTRIDGE = (4, 2, 0)


@contextmanager
def changing() -> Iterator[bool]:
    """Says whether migrations are due, having backed up first if they are an upgrade. Other machines wait."""
    with locks.held(locks.Lock.MIGRATION):
        _check_server()
        refuse_newer()
        executor = MigrationExecutor(connection)
        due = bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
        applied = len(executor.loader.applied_migrations)
        backup = rotation.before_upgrade(applied) if due and applied else None
        yield due
        if backup and Backup._meta.db_table in connection.introspection.table_names():
            backup.save()


def migrate() -> None:
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def refuse_newer(what: str = "The database") -> None:
    """Old code would write rows that the newer version misreads."""
    loader = MigrationExecutor(connection).loader
    known = {*loader.disk_migrations, *(key for one in loader.disk_migrations.values() for key in one.replaces)}
    if any(key not in known and key[0] in loader.migrated_apps for key in loader.applied_migrations):
        raise Refusal(f"{what} comes from a newer version of Eudio: install that version here.")


def stamp() -> tuple[int, int]:
    """Changes with every restore and every migration."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT 'django_migrations'::regclass::oid, count(*) FROM django_migrations")
        return tuple(cursor.fetchone())


def _check_server() -> None:
    if (major := connection.pg_version // 10_000) < OLDEST_SERVER:  # type: ignore[attr-defined]
        raise Refusal(f"The database server is PostgreSQL {major}, and Eudio needs {OLDEST_SERVER} or later.")
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_setting('server_encoding'), installed_version, default_version "
            "FROM (VALUES ('rdkit')) AS wanted(name) LEFT JOIN pg_available_extensions USING (name)"
        )
        encoding, installed, available = cursor.fetchone()
        if encoding != "UTF8":
            raise Refusal(f"The database's encoding is {encoding}: create it with UTF8.")
        if not (version := installed or available):
            raise Refusal("The database server has no RDKit cartridge: install it, on Debian as postgresql-15-rdkit.")
        if tuple(map(int, version.split("."))) < OLDEST_CARTRIDGE:
            oldest = ".".join(map(str, OLDEST_CARTRIDGE))
            raise Refusal(f"The database's RDKit cartridge is {version}, and Eudio needs {oldest} or later.")
        if not installed:
            try:
                cursor.execute("CREATE EXTENSION rdkit")
            except ProgrammingError as error:
                raise Refusal("Have a PostgreSQL superuser run CREATE EXTENSION rdkit in the database.") from error
