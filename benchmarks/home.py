"""A scratch Eudio for benchmarks that need the database. It never opens a lab's home."""

import atexit
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from http.client import HTTPConnection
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
    for variable in ("DATABASE_URL", "BROKER_URL", "EUDIO_URL"):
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


def manage(*arguments: object, **environment: str) -> Usage:
    """A command as users call it, start-up included. The peak is that of its main process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        command = subprocess.Popen(
            [sys.executable, MANAGE, *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=os.environ | environment,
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


@dataclass(frozen=True)
class Site:
    port: int
    seconds_to_start: float


@contextmanager
def served() -> Iterator[Site]:
    """`up`, from the moment that all of its parts report healthy."""
    from core.models import Heartbeat

    Heartbeat.objects.all().delete()
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, MANAGE, "up", "--port=0", "--empty"], stdout=subprocess.PIPE) as up:
        try:
            assert up.stdout
            port = next(int(found[1]) for line in up.stdout if (found := re.search(rb"http://[\d.]+:(\d+)", line)))
            while not _healthy(port):
                if time.perf_counter() - start > 120:
                    raise RuntimeError("`up` did not become healthy")
                time.sleep(0.1)
            yield Site(port, time.perf_counter() - start)
        finally:
            up.terminate()


def _healthy(port: int) -> bool:
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as site:
        site.request("GET", "/health/")
        return site.getresponse().status == 200


def client() -> Any:
    """The administrator's, which goes through all of Django but without a socket."""
    from django.contrib.auth.models import User
    from django.test import Client

    made = Client(headers={"host": "localhost"})
    made.force_login(User.objects.get())
    return made


def browser() -> Any:
    """Fetches a page that has to work."""
    administrator = client()

    def get(address: str, **query: str) -> None:
        response = administrator.get(address, query)
        if response.status_code != 200 or b"was stopped after" in response.content:
            raise RuntimeError(f"{address} failed")

    return get
