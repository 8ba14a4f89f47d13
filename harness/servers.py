"""A PostgreSQL and a Redis of a lab's own, on loopback and with passwords.

They are Debian's postgresql-15-rdkit and redis-server where those are installed, and else the embedded programs.
"""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
from psycopg.pq import PGconn, Ping

from eudio import programs
from eudio.home import Home
from harness.lab import wait_for

PASSWORD = "swordfish"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Servers:
    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="eudio-servers-", dir="/tmp"))
        self.folder.chmod(0o711)
        data = self.folder / "data"
        data.mkdir()
        quietly = {"cwd": "/", "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        account = {"user": "nobody"} if os.geteuid() == 0 else {}
        if account:
            shutil.chown(data, "nobody")
        debian = Path("/usr/share/postgresql/15/extension/rdkit.control").exists()
        folder = Path("/usr/lib/postgresql/15/bin") if debian else programs.find(Home(self.folder), "initdb").parent
        options = ["--locale=C.UTF-8", "--username=postgres", "--auth-local=trust", "--auth-host=scram-sha-256"]
        subprocess.run([folder / "initdb", "--no-sync", *options, data], check=True, **quietly, **account)
        self.port = free_port()
        self.superuser = f"host={data} port={self.port} user=postgres"
        database = [folder / "postgres", "-F", "-D", data, "-k", data, "-h", "127.0.0.1", "-p", str(self.port)]
        self.processes = [subprocess.Popen(database, **quietly, **account)]
        wait_for(lambda: PGconn.ping(self.superuser.encode()) == Ping.OK)
        self._sql("postgres", f"CREATE ROLE eudio LOGIN PASSWORD '{PASSWORD}'")

        redis, port = shutil.which("redis-server") or programs.find(Home(self.folder), "valkey-server"), free_port()
        options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", PASSWORD, "--save", ""]
        self.processes.append(subprocess.Popen([redis, *options], **quietly))
        self.broker_url = f"redis://:{PASSWORD}@127.0.0.1:{port}/0"
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            process.send_signal(signal.SIGINT)
            process.wait()
        shutil.rmtree(self.folder)

    def variables(self, name, cartridge=True):
        """For a new database, set up as docs/running.md says."""
        self._sql("postgres", f"CREATE DATABASE {name} OWNER eudio")
        if cartridge:
            self._sql(name, "CREATE EXTENSION rdkit")
        address = f"postgres://eudio:{PASSWORD}@127.0.0.1:{self.port}/{name}"
        return {"DATABASE_URL": address, "BROKER_URL": self.broker_url}

    def _sql(self, name, statement):
        with psycopg.connect(self.superuser, dbname=name, autocommit=True) as database:
            database.execute(statement)
