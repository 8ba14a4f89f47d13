"""The processes that make up each part of a running Eudio."""

import os
import signal
import socket
import sys
from collections.abc import Collection
from enum import StrEnum
from typing import Any

from django.conf import settings

from core.jobs import Queue
from eudio import postgres, programs
from eudio.home import Home
from eudio.supervisor import Child

PYTHON = [sys.executable, "-P", "-m"]
CELERY = [*PYTHON, "celery", "--app=eudio.celery"]


class Part(StrEnum):
    SITE = "site"
    WORKER = "worker"
    SCHEDULER = "scheduler"


def children(parts: Collection[str], listener: socket.socket | None) -> list[Child]:
    # The children find Eudio where this process found it, installed or not.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(settings.ROOT), os.environ.get("PYTHONPATH")]))
    found = [] if os.environ.get("BROKER_URL") else [_broker(settings.HOME)]
    short = []
    if listener:
        site = [*PYTHON, "gunicorn", "eudio.wsgi", f"--bind=fd://{listener.fileno()}", "--no-control-socket"]
        site += ["--workers=2", "--threads=8", "--preload"]
        found.append(_child("site", *site, stop_signal=signal.SIGQUIT, pass_fds=[listener.fileno()]))
    if Part.WORKER in parts:
        # A job uses every core, and a solo worker takes no second message that an idle machine could have.
        found.append(_worker("long", [Queue.LONG], "--pool=solo"))
        short.append(Queue.SHORT)
    if Part.SCHEDULER in parts:
        found.append(_child("scheduler", *CELERY, "beat", "--loglevel=INFO", stop_signal=signal.SIGKILL))
        short.append(Queue.BACKUP)
    if short:
        # Threads, since a prefork worker may not start processes.
        found.append(_worker("short", short, "--pool=threads", "--concurrency=3"))
    return found


def preparer() -> Child:
    return _child("preparer", *PYTHON, "eudio.background", stop_signal=signal.SIGKILL)


def _child(name: str, *command: Any, **options: Any) -> Child:
    return Child(name, command, settings.HOME.logs / f"{name.replace(' ', '-')}.log", **options)


def _worker(name: str, queues: list[Queue], *pool: str) -> Child:
    """It is stopped by a kill, since a job is taken up again from its row."""
    worker = [*CELERY, "worker", f"--queues={','.join(queues)}", f"--hostname={name}@%h", *pool]
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=INFO"]
    return _child(f"{name} worker", *worker, *quiet, stop_signal=signal.SIGKILL)


def _broker(home: Home) -> Child:
    home.broker.mkdir(mode=0o700, exist_ok=True)
    postgres.Server(home).make_socket_folder()
    options = ["--port", "0", "--unixsocket", home.broker_socket, "--dir", home.broker, "--appendonly", "yes"]
    return _child("broker", programs.find(home, "valkey-server"), *options, "--save", "")
