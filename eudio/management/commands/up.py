import os
import signal
import socket
import sys
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection, transaction

from core.commands import Command as Base
from core.errors import Refusal
from core.jobs import Queue
from eudio import first_use, postgres, programs, supervisor
from eudio.home import Home
from eudio.locks import try_lock
from eudio.supervisor import Child

ADDRESS = "127.0.0.1"


class Command(Base):
    help = "Serve the site, with its workers and scheduler, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
        parser.add_argument("--empty", action="store_true", help="leave the examples out of a new home")

    def handle(self, *, port: int, empty: bool, **options: Any) -> None:
        home: Home = settings.HOME
        home.create()
        with (home.path / "up.lock").open("a") as lock:
            if not try_lock(lock):
                raise Refusal(f"Eudio is already running from {home.path}.")
            with _listen(port) as listener:
                children = _children(home, listener)
                try:
                    self._serve(home, children, port=listener.getsockname()[1], empty=empty)
                except KeyboardInterrupt:
                    self.note("Stopping.")
                finally:
                    for stop_signal in (signal.SIGINT, signal.SIGTERM):
                        signal.signal(stop_signal, signal.SIG_IGN)
                    supervisor.stop(children)

    def _serve(self, home: Home, children: list[Child], *, port: int, empty: bool) -> None:
        for child in children:
            child.keep_running()
        with transaction.atomic():
            # The password marks the first start, so it is stored only together with the examples.
            password = first_use.issue_password()
            if password and not empty:
                first_use.add_examples()
        connection.close()
        self.stdout.write(f"Eudio is at http://{ADDRESS}:{port}/ (data in {home.path}). Ctrl-C stops it.")
        if password:
            self.stdout.write(f"Log in as {first_use.ADMINISTRATOR} with this password, shown only now: {password}")
        self.stdout.flush()
        database = None if os.environ.get("DATABASE_URL") else postgres.Server(home)
        while True:
            time.sleep(1)
            if database:
                database.start()
            for child in children:
                child.keep_running()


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


def _children(home: Home, listener: socket.socket) -> list[Child]:
    def child(name: str, *command: Any, **options: Any) -> Child:
        return Child(name, command, home.logs / f"{name.replace(' ', '-')}.log", **options)

    # The children find Eudio where this process found it, installed or not.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(settings.ROOT), os.environ.get("PYTHONPATH")]))
    python = [sys.executable, "-P", "-m"]
    celery = [*python, "celery", "--app=eudio.celery"]
    site = [*python, "gunicorn", "eudio.wsgi", f"--bind=fd://{listener.fileno()}", "--no-control-socket"]
    children = [
        child("site", *site, "--workers=2", "--threads=8", "--preload", stop_signal=signal.SIGQUIT,
              pass_fds=[listener.fileno()]),
        child("scheduler", *celery, "beat", "--loglevel=INFO", stop_signal=signal.SIGKILL),
    ]  # fmt: skip
    for queue, concurrency in ((Queue.LONG, 1), (Queue.SHORT, 2)):
        # Threads, since a prefork worker may not start processes. A killed job is taken up again from its row.
        worker = [*celery, "worker", f"--queues={queue}", f"--hostname={queue}@%h", "--pool=threads"]
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=INFO"]
        children.append(
            child(f"{queue} worker", *worker, f"--concurrency={concurrency}", *quiet, stop_signal=signal.SIGKILL)
        )
    if not os.environ.get("BROKER_URL"):
        home.broker.mkdir(mode=0o700, exist_ok=True)
        postgres.Server(home).make_socket_folder()
        options = ["--port", "0", "--unixsocket", home.broker_socket, "--dir", home.broker, "--appendonly", "yes"]
        children.insert(0, child("broker", programs.find(home, "valkey-server"), *options, "--save", ""))
    return children
