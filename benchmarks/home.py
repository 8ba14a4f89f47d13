"""A scratch Eudio for benchmarks that need the database. It never opens a lab's home."""

import atexit
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command
from django.db import connection

MANAGE = Path(__file__).resolve().parents[1] / "manage.py"


@cache
def folder() -> Path:
    stack = ExitStack()
    atexit.register(stack.close)
    path = stack.enter_context(tempfile.TemporaryDirectory(prefix="eudio-benchmark-", dir="/tmp"))
    for variable in ("DATABASE_URL", "BROKER_URL"):
        os.environ.pop(variable, None)
    os.environ.update(EUDIO_HOME=path, DJANGO_SETTINGS_MODULE="eudio.settings")
    django.setup()
    from eudio import first_use, postgres
    from eudio.home import Home

    stack.enter_context(postgres.running(Home.from_environment()))
    first_use.prepare_database()
    return Path(path)


def empty() -> None:
    folder()
    from eudio import first_use

    call_command("flush", interactive=False)
    first_use.prepare_database()
    settle()


def settle() -> None:
    """Does now what the database would otherwise do in the background of the next timing."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: float


def manage(*arguments: object) -> Usage:
    """A command as users call it, start-up included. The peak is that of its main process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        command = subprocess.Popen(
            [sys.executable, MANAGE, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=errors
        )
        peak_kb = 0
        # The kernel's own figure for a child would start from the size of this process.
        while command.poll() is None:
            status = Path(f"/proc/{command.pid}/status").read_text()
            peak_kb = max(peak_kb, int(status.partition("VmHWM:")[2].partition("kB")[0] or 0))
            time.sleep(0.02)
        errors.seek(0)
        if command.returncode:
            raise RuntimeError(errors.read().decode())
    return Usage(time.perf_counter() - start, peak_kb / 1024)


def browser() -> Any:
    """Fetches a page as the administrator, through all of Django but without a socket."""
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get())

    def get(address: str, **query: str) -> None:
        response = client.get(address, query)
        if response.status_code != 200 or b"was stopped after" in response.content:
            raise RuntimeError(f"{address} failed")

    return get
