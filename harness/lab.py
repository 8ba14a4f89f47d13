"""A whole Eudio, as real processes in a home of its own."""

import csv
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import psycopg
import requests

from eudio import postgres
from eudio.home import Home

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return answer


class Lab:
    def __init__(self, core=None, **variables):
        """`core` confines it to one of the cores that we may use."""
        self.home = Path(tempfile.mkdtemp(prefix="eudio-lab-", dir="/tmp"))
        self.environment = {name: value for name, value in os.environ.items() if not name.endswith("_URL")}
        self.environment.pop("EUDIO_BACKUPS", None)
        self.environment |= {"EUDIO_HOME": str(self.home), **variables}
        allowed = sorted(os.sched_getaffinity(0))
        self.command = MANAGE if core is None else ["taskset", "-c", str(allowed[core % len(allowed)]), *MANAGE]
        self.process = self.password = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self.process and self.process.poll() is None:
            self.stop()
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        shutil.rmtree(self.home, ignore_errors=True)

    def start(self, *options):
        """Returns what it printed, once everything is up."""
        self.launch(*options)
        printed = self.greeting()
        wait_for(self.is_healthy)
        return printed

    def launch(self, *options):
        with (self.home / "up.txt").open("w") as file:
            self.process = subprocess.Popen(
                [*self.command, "up", "--port=0", *options], env=self.environment, stdout=file
            )

    def greeting(self):
        output = self.home / "up.txt"
        wait_for(lambda: "Ctrl-C" in output.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None
        printed = output.read_text()
        if shown := re.search(r"http://[\d.:]+", printed):
            self.url = shown[0]
        if shown := re.search(r"only now: (\S+)", printed):
            self.password = shown[1]
        return printed

    def is_healthy(self):
        return self.request("/health/", authorised=False)[0] == 200

    def stop(self, by=signal.SIGINT):
        self.process.send_signal(by)
        return self.process.wait(60)

    def processes(self, containing=""):
        """Everything that runs for this home. The servers overwrite their environment, but work inside the home."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                inside = (folder / "cwd").readlink().is_relative_to(self.home)
                ours = inside or f"EUDIO_HOME={self.home}\0".encode() in (folder / "environ").read_bytes()
                if ours and containing.encode() in (folder / "cmdline").read_bytes():
                    found.append(int(folder.name))
        return found

    def run(self, *arguments):
        return subprocess.run(
            [*self.command, *map(str, arguments)], env=self.environment, capture_output=True, text=True
        )

    def manage(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout)))

    @cached_property
    def token(self):
        return self.run("token", "admin").stdout.strip()

    def request(self, path, body=None, authorised=True):
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Token {self.token}"} if authorised else {}
        )
        data = None if body is None else json.dumps(body).encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(urllib.request.Request(self.url + path, data, headers), timeout=300) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    def api(self, path, body=None):
        status, content = self.request(f"/api/v1/{path}", body)
        assert status < 300, content
        return json.loads(content)

    def upload(self, path, content, **options):
        """Starts an import, and returns its job."""
        with requests.Session() as session:
            session.trust_env = False
            session.headers["Authorization"] = f"Token {self.token}"
            response = session.post(f"{self.url}/api/v1/{path}", options, files={"file": ("input.csv", content)})
        assert response.ok, response.text
        return response.json()

    def database_running(self):
        """Keeps the embedded server up between commands, without the site."""
        return postgres.running(Home(self.home))

    def connect(self):
        embedded = f"host={self.home / 'sockets'} port=5432 user=eudio dbname=postgres"
        return psycopg.connect(self.environment.get("DATABASE_URL", embedded), autocommit=True)

    def sql(self, statement, *parameters):
        """The first column of the answer."""
        with self.connect() as database:
            cursor = database.execute(statement, parameters or None)
            return cursor.description and [row[0] for row in cursor]

    @contextmanager
    def holding_up(self, table):
        """Whoever writes to the table waits, so that a fault strikes at a known point however fast the machine is.

        Yields a function that returns once that many are waiting.
        """
        waiting = "SELECT pid FROM pg_locks WHERE relation = %s::regclass AND NOT granted"
        with closing(self.connect()) as database:
            database.execute(f"BEGIN; LOCK {table} IN EXCLUSIVE MODE")
            yield lambda count=1: wait_for(lambda: len(self.sql(waiting, table)) >= count)

    def finish(self, job):
        """The id of what the job made."""
        wait_for(lambda: self.api(f"jobs/{job['id']}/")["finished_at"])
        job = self.api(f"jobs/{job['id']}/")
        assert job["state"] == "done", job["message"]
        return job["result_id"]
