"""Writes a backup: pg_dump's plain SQL under a heading of Eudio's own, in gzip, whose checksum covers all of it."""

import gzip
import os
import re
import shutil
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from psycopg.conninfo import make_conninfo

from core.errors import Refusal
from core.progress import SILENT, Progress
from eudio import programs

FIRST_LINE = b"-- Eudio backup\n"
# A session's key would let a reader of the file log in. The others describe this installation, not the lab.
LEFT_EMPTY = ("django_session", "core_pulse", "eudio_backup")
CHUNK_BYTES = 1 << 20


def write(path: Path, progress: Progress = SILENT) -> None:
    """One snapshot of the database, which stays in use. The file appears whole or not at all, for its owner only."""
    # The moment of its first migration tells one lab from another, also after a restore.
    founded = MigrationRecorder(connection).migration_qs.earliest("id").applied
    heading = FIRST_LINE + f"-- Of the lab set up at {founded.isoformat()}\n".encode()
    try:
        if path.exists() and not (path.is_file() and (not path.stat().st_size or begins_with(path, heading))):
            raise Refusal(f"{path} exists and is no backup of this lab: choose another name.")
        with _replacing(path.resolve()) as file, gzip.GzipFile("", "wb", compresslevel=2, fileobj=file) as packed:
            packed.write(heading)
            _dump(packed, progress)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error


def begins_with(path: Path, lines: bytes) -> bool:
    try:
        with gzip.open(path) as packed:
            return packed.read(len(lines)) == lines
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    descriptor, draft = tempfile.mkstemp(".part", f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    # Older backups are deleted next, so the new name must have reached the disk.
    folder = os.open(path.parent, os.O_RDONLY)
    with suppress(OSError):  # some network file systems cannot
        os.fsync(folder)
    os.close(folder)


def _dump(packed: gzip.GzipFile, progress: Progress) -> None:
    given = connection.get_connection_params()
    address = {name: value for name, value in given.items() if isinstance(value, str | int)}
    # Any account can read a command line, but not an environment.
    secret = {"PGPASSWORD": str(address.pop("password"))} if "password" in address else {}
    options = ["--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces", "--no-password"]
    options += [f"--exclude-table-data={table}" for table in LEFT_EMPTY]
    command = [_pg_dump(), *options, make_conninfo("", **address)]
    tables, copied = len(connection.introspection.table_names()), 0
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, env=os.environ | secret) as dump,
    ):
        assert dump.stdout
        while chunk := dump.stdout.read(CHUNK_BYTES):
            packed.write(chunk)
            copied += chunk.count(b"\n\\.\n")
            progress(copied / tables)
        if dump.wait():
            errors.seek(0)
            raise Refusal(f"The backup failed: {errors.readline().strip() or 'pg_dump was stopped'}.")


def _pg_dump() -> str:
    """One that is at least as new as the server, since an older one refuses."""
    major = connection.pg_version // 10_000  # type: ignore[attr-defined]
    if os.environ.get("DATABASE_URL"):
        folders = [None, f"/usr/lib/postgresql/{major}/bin", f"/usr/pgsql-{major}/bin"]
        for program in filter(None, (shutil.which("pg_dump", path=folder) for folder in folders)):
            version = re.search(r"\d+", subprocess.run([program, "--version"], capture_output=True, text=True).stdout)
            if version and int(version[0]) >= major:
                return program
        if major > programs.POSTGRESQL or not programs.exist_here():
            raise Refusal(f"A backup needs pg_dump {major} or later on the PATH: install PostgreSQL's client.")
    return str(programs.find(settings.HOME, "pg_dump"))
