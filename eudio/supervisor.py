"""Keeps the site's processes running, and takes them along when it ends."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import Refusal
from core.parallel import end_with_parent

GRACE_S = 5
EARLY_DEATH_S = 15
MOST_EARLY_DEATHS = 5


@dataclass
class Child:
    name: str
    command: Sequence[str | Path]
    log: Path
    stop_signal: signal.Signals = signal.SIGTERM
    pass_fds: Sequence[int] = ()

    def __post_init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.started = 0.0
        self.early_deaths = 0

    @property
    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def keep_running(self) -> None:
        if self.is_running:
            return
        if self.process is not None:
            self.kill()
            self.early_deaths = self.early_deaths + 1 if time.monotonic() - self.started < EARLY_DEATH_S else 0
            if self.early_deaths >= MOST_EARLY_DEATHS:
                raise Refusal(f"The {self.name} keeps stopping: see {self.log}.")
            print(f"The {self.name} stopped; starting it again.", file=sys.stderr)
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=self.pass_fds,
                start_new_session=True,
                preexec_fn=lambda: end_with_parent(self.stop_signal),
            )
        self.started = time.monotonic()

    def kill(self) -> None:
        """Ends the child and all that it started."""
        if self.process is not None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def stop(children: Sequence[Child]) -> None:
    running = [(child, child.process) for child in children if child.process is not None]
    for child, process in running:
        process.send_signal(child.stop_signal)
    deadline = time.monotonic() + GRACE_S
    for child, process in running:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        child.kill()
        child.process = None
