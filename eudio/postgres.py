"""The embedded PostgreSQL: started by the first process that needs it, stopped by the last."""

import fcntl
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg
from psycopg.pq import PGconn, Ping

from core.errors import Refusal
from eudio import programs
from eudio.home import Home
from eudio.locks import locked, try_lock

ROLE = "eudio"
DATABASE = "postgres"
PATIENCE_S = 300  # recovery after a crash replays the log
MOST_LAUNCHES = 60
SETTINGS = {
    "listen_addresses": "",
    "shared_buffers": "1GB",  # touched only as it fills
    "work_mem": "32MB",
    "maintenance_work_mem": "256MB",
    "max_wal_size": "4GB",
    "random_page_cost": "1.1",
    "jit": "off",
    # In files of the data folder. systemd's RemoveIPC deletes the usual kind when its account logs out.
    "dynamic_shared_memory_type": "mmap",
    "client_connection_check_interval": "1s",  # a killed process's statement lets go of its locks
}


@contextmanager
def running(home: Home) -> Iterator[None]:
    home.create()
    server = Server(home)
    with (home.path / "database-users.lock").open("a") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        try:
            server.start()
            yield
        finally:
            fcntl.flock(users, fcntl.LOCK_UN)
            if try_lock(users):
                server.stop()


class Server:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.account = self._account()
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Does nothing if the server is up, be it another process's or the orphan of a killed one."""
        with locked(self.home.path / "database-start.lock"):
            self.make_socket_folder()
            if self._answers():
                return
            self._check_reach()
            if not self.home.database.exists():
                self._initialise()
            self._forget_another_homes_server()
            deadline = time.monotonic() + PATIENCE_S
            failures = 0
            while (state := self._ping()) != Ping.OK:
                # A server that rejects connections is recovering from a crash, or shutting down.
                if state != Ping.REJECT and (self.process is None or self.process.returncode is not None):
                    # After a kill, the old server's children hold the data folder until their statements end.
                    time.sleep(min(failures, 0.5))
                    failures += 1
                    self._launch()
                if failures > MOST_LAUNCHES or time.monotonic() > deadline:
                    log = self.home.logs / "database.log"
                    said = re.findall(r"(?:FATAL|PANIC): +(.*)", log.read_text(errors="replace")[-5000:])
                    cause = f" ({said[-1]})" if said else ""
                    raise Refusal(f"PostgreSQL did not start{cause}: see {log}.")
                time.sleep(0.01)

    def stop(self) -> None:
        if not self._answers():
            return
        pid_file = self.home.database / "postmaster.pid"
        os.kill(int(pid_file.read_text().split()[0]), signal.SIGINT)
        deadline = time.monotonic() + PATIENCE_S
        while pid_file.exists() and time.monotonic() < deadline:
            time.sleep(0.005)
        if self.process:
            self.process.wait()
        with suppress(OSError):
            self.home.sockets.rmdir()

    def make_socket_folder(self) -> None:
        folder = self.home.sockets
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.is_symlink() or folder.stat().st_uid not in (os.geteuid(), self.account.pw_uid):
            raise Refusal(f"{folder} belongs to another account: remove it.")
        self._hand_over(folder)

    def _account(self) -> pwd.struct_passwd:
        if os.geteuid() != 0:
            return pwd.struct_passwd(("", "", os.geteuid(), os.getegid(), "", "", ""))
        if self.home.database.exists() and (owner := self.home.database.stat().st_uid):
            return pwd.getpwuid(owner)
        with suppress(KeyError):
            return pwd.getpwnam("postgres")
        return pwd.getpwnam("nobody")

    def _as_account(self) -> dict[str, Any]:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        options: dict[str, Any] = {"cwd": "/", "env": environment, "stdin": subprocess.DEVNULL}
        if os.geteuid() == 0:
            options |= {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        return options

    def _hand_over(self, folder: Path) -> None:
        folder.chmod(0o700)
        if os.geteuid() == 0:
            os.chown(folder, self.account.pw_uid, self.account.pw_gid)

    def _check_reach(self) -> None:
        if os.geteuid() != 0:
            return
        if subprocess.run(["test", "-x", self.home.path.parent], **self._as_account()).returncode:
            raise Refusal(
                f"PostgreSQL cannot run as root, and the account '{self.account.pw_name}' cannot reach "
                f"{self.home.path}: choose another EUDIO_HOME, or run Eudio as an ordinary user."
            )
        self.home.path.chmod(self.home.path.stat().st_mode | 0o011)

    def _forget_another_homes_server(self) -> None:
        """A copy of a running home names the original's server in its lock files, and so would never start."""
        pid_file = self.home.database / "postmaster.pid"
        with suppress(OSError, ValueError):
            _, folder, *_ = pid_file.read_text().splitlines()
            if Path(folder).samefile(self.home.database):
                return
            note = f"{self.home.path} was copied while in use, which is safe only for a snapshot. Prefer a backup."
            print(note, file=sys.stderr)
            pid_file.unlink()
            (self.home.sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)

    def _initialise(self) -> None:
        draft = self.home.path / "database.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        self._hand_over(draft)
        options = ["-E", "UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        # pg_trgm asks the C library which characters are letters.
        options += ["--lc-ctype=C.UTF-8", "--auth=trust", f"--username={ROLE}"]
        done = subprocess.run(
            [programs.find(self.home, "initdb"), *options, draft], capture_output=True, text=True, **self._as_account()
        )
        if done.returncode:
            raise Refusal(f"Could not create the database: {done.stderr.strip()}")
        draft.rename(self.home.database)

    def _launch(self) -> None:
        settings = SETTINGS | {"unix_socket_directories": str(self.home.sockets), "port": "5432"}
        options = [f"--{name}={value}" for name, value in settings.items()]
        with (self.home.logs / "database.log").open("ab") as log:
            # A session of its own, so that Ctrl-C in one terminal does not take it from the others.
            self.process = subprocess.Popen(
                [programs.find(self.home, "postgres"), "-D", self.home.database, *options],
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._as_account(),
            )
        # Until a killed server is reaped, the next one takes it for alive and refuses to start.
        threading.Thread(target=self.process.wait, daemon=True).start()

    def _answers(self) -> bool:
        return self._ping() == Ping.OK

    def _ping(self) -> int:
        address = psycopg.conninfo.make_conninfo(host=str(self.home.sockets), port=5432, user=ROLE, dbname=DATABASE)
        return PGconn.ping(address.encode())
