import os
import secrets
import signal
import socket
import time
from argparse import ArgumentParser
from contextlib import nullcontext, suppress
from itertools import count
from typing import Any

from django.conf import settings
from django.db import Error, connection

from core import broker, disk, health, jobs, locks
from core.commands import Command as Base
from core.errors import Refusal
from eudio import first_use, logs, postgres, processes, schema, supervisor
from eudio.background import LOOK_EVERY_S, Preparer
from eudio.home import Home
from eudio.locks import try_lock
from eudio.processes import Part
from eudio.supervisor import Child

ADDRESS = "127.0.0.1"


class Command(Base):
    help = "Serve the site, with its workers and scheduler, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
        parser.add_argument("--empty", action="store_true", help="leave the examples out of a new home")
        parser.add_argument(
            "--only",
            nargs="+",
            action="extend",
            choices=[part.value for part in Part],
            help="run these parts, and leave the others to machines with the same DATABASE_URL and BROKER_URL",
        )

    def handle(self, *, port: int, empty: bool, only: list[str] | None, **options: Any) -> None:
        home: Home = settings.HOME
        parts = [part for part in Part if part in (only or Part)]
        _check_servers(apart=len(parts) < len(Part))
        home.create()
        with (home.path / "up.lock").open("a") as lock:
            if not try_lock(lock):
                raise Refusal(f"Eudio is already running from {home.path}.")
            # It tells the connections of these children from those of other machines.
            os.environ["PGAPPNAME"] = f"eudio-{secrets.token_hex(8)}"
            with _listen(port) if Part.SITE in parts else nullcontext() as listener:
                children = processes.children(parts, listener)
                preparer = Preparer(processes.preparer())
                try:
                    for child in children:
                        child.keep_running()
                    self._greet(home, parts, listener, empty)
                    self._watch(home, children, preparer, Part.WORKER in parts)
                except KeyboardInterrupt:
                    self.note("Stopping.")
                finally:
                    for stop_signal in (signal.SIGINT, signal.SIGTERM):
                        signal.signal(stop_signal, signal.SIG_IGN)
                    _stop([*children, preparer.child])

    def _greet(self, home: Home, parts: list[Part], listener: socket.socket | None, empty: bool) -> None:
        if listener:
            password = first_use.welcome(with_examples=not empty)
            data = "logs" if os.environ.get("DATABASE_URL") else "data"
            address = f"http://{ADDRESS}:{listener.getsockname()[1]}/"
            self.stdout.write(f"Eudio is at {address} ({data} in {home.path}). Ctrl-C stops it.")
            if password:
                self.stdout.write(f"Log in as {first_use.ADMINISTRATOR} with this password, shown only now: {password}")
        else:
            self.stdout.write(f"Eudio runs its {' and '.join(parts)} (logs in {home.path}). Ctrl-C stops it.")
        self.stdout.flush()
        if warning := disk.warning():
            self.note(warning)

    def _watch(self, home: Home, children: list[Child], preparer: Preparer, has_worker: bool) -> None:
        database = None if os.environ.get("DATABASE_URL") else postgres.Server(home)
        known = schema.stamp()
        for second in count(1):
            time.sleep(1)
            logs.rotate(home.logs)
            try:
                if database:
                    database.start()
            except Refusal:
                if disk.state() != "full":
                    raise
                # The site stays up to say so, and the database starts once there is room.
                self.note(disk.warning())
                continue
            try:
                if schema.stamp() != known:
                    # They remember ids of the old tables, and may be running the old code.
                    self.note("The database was restored or upgraded; starting afresh.")
                    _stop([*children, preparer.child])
                    preparer.prepared_up_to = -1
                    with locks.held(locks.Lock.MIGRATION):
                        known = schema.stamp()
                        schema.refuse_newer()
                if has_worker and second % LOOK_EVERY_S == 0:
                    preparer.look()
            except Error:
                connection.close()
            for child in children:
                child.keep_running()


def _stop(children: list[Child]) -> None:
    with suppress(Error):
        jobs.refund_attempts(os.environ["PGAPPNAME"])
    supervisor.stop(children)
    with suppress(Error):
        health.sign_off()


def _check_servers(*, apart: bool) -> None:
    shared = [bool(os.environ.get(name)) for name in ("DATABASE_URL", "BROKER_URL")]
    if apart and not all(shared):
        raise Refusal("--only needs DATABASE_URL and BROKER_URL, since the embedded servers serve one machine.")
    if os.environ.get("BROKER_URL"):
        try:
            with broker.connected():
                pass
        except broker.Down as error:
            raise Refusal(f"The broker did not answer: {error}") from error


def _listen(port: int) -> socket.socket:
    # After a kill, the previous site takes a moment to let go of the port.
    deadline = time.monotonic() + 3
    while True:
        try:
            return socket.create_server((ADDRESS, port), backlog=1024)
        except (OSError, OverflowError) as error:
            if time.monotonic() > deadline:
                raise Refusal(f"Port {port} is not free: choose another with --port.") from error
            time.sleep(0.2)
