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
from contextlib import suppress
from functools import cached_property
from pathlib import Path

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return answer


class Lab:
    def __init__(self):
        self.home = Path(tempfile.mkdtemp(prefix="eudio-lab-", dir="/tmp"))
        self.environment = {name: value for name, value in os.environ.items() if not name.endswith("_URL")}
        self.environment["EUDIO_HOME"] = str(self.home)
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
        """Returns what it printed."""
        output = self.home / "up.txt"
        with output.open("w") as file:
            self.process = subprocess.Popen([*MANAGE, "up", "--port=0", *options], env=self.environment, stdout=file)
        wait_for(lambda: "Ctrl-C" in output.read_text() or self.process.poll() is not None)
        self.url = re.search(r"http://[\d.:]+", output.read_text())[0]
        wait_for(lambda: self.request("/health/", authorised=False)[0] == 200)
        if shown := re.search(r"only now: (\S+)", output.read_text()):
            self.password = shown[1]
        return output.read_text()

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
        return subprocess.run([*MANAGE, *map(str, arguments)], env=self.environment, capture_output=True, text=True)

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
            with opener.open(urllib.request.Request(self.url + path, data, headers)) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    def api(self, path, body=None):
        status, content = self.request(f"/api/v1/{path}", body)
        assert status < 300, content
        return json.loads(content)

    def finish(self, job):
        """The id of what the job made."""
        wait_for(lambda: self.api(f"jobs/{job['id']}/")["finished_at"])
        job = self.api(f"jobs/{job['id']}/")
        assert job["state"] == "done", job["message"]
        return job["result_id"]
