"""A process that takes steps, so that one which hangs or crashes costs only itself.

It writes each outcome to a journal at once, which after a crash shows the step at fault. The parent is woken only when
a batch is done, since waking it for every step costs a tenth of the time for quick ones.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from io import BytesIO, FileIO
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import IO

from core.parallel import end_with_parent
from modelling.science.descriptors.steps import Failure, Step, Task, outcomes

# The limit is on processor time, so that a busy machine fails nothing; the clock catches a step that only waits.
CLOCK_ALLOWANCE = 20
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

# Batches, each with the place for its finished tasks. None ends one worker's thread.
Waiting = SimpleQueue[tuple[list[Task], Future[list[Task]]] | None]


class Worker:
    """The parent's end: a thread that feeds one process, started when there is work and again after it has ended."""

    def __init__(self, waiting: Waiting) -> None:
        self._waiting = waiting
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._stopped = False
        self._journal = FileIO(os.memfd_create("outcomes"), "r+")
        # An executor's threads would finish every waiting batch before an interrupted command could exit.
        threading.Thread(target=self._feed, daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._process:
                self._process.kill()
                self._process.wait()
        self._waiting.put(None)

    def _feed(self) -> None:
        with self._journal:
            for tasks, finished in iter(self._waiting.get, None):
                try:
                    while any(task.remaining for task in tasks):
                        self._continue(tasks)
                    finished.set_result(tasks)
                except Exception as error:
                    finished.set_exception(error)

    def _continue(self, tasks: list[Task]) -> None:
        """Records outcomes in `tasks` until they are all there or the process has ended."""
        process = self._running()
        try:
            self._connection.send(tasks)
            self._connection.recv()
        except (EOFError, OSError):
            process.wait()
        written = _emptied(self._journal)
        for index, task in enumerate(tasks):
            for step in task.remaining:
                try:
                    tasks[index] = tasks[index].after(step, pickle.load(written))
                except (EOFError, pickle.UnpicklingError):
                    tasks[index] = tasks[index].after(step, _ended(step, process.wait()))
                    return

    def _running(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._stopped:
                raise RuntimeError("The worker has been stopped.")
            if self._process and self._process.poll() is None:
                return self._process
            self._connection, theirs = Pipe()
            # multiprocessing would import our main module, and so numpy, before threads could be limited.
            with theirs:
                self._process = process = subprocess.Popen(
                    [sys.executable, "-m", __name__, str(theirs.fileno()), str(self._journal.fileno())],
                    env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONSAFEPATH": "1"},
                    pass_fds=[theirs.fileno(), self._journal.fileno()],
                    stdin=subprocess.DEVNULL,
                    # Commands print CSV there.
                    stdout=subprocess.DEVNULL,
                    process_group=0,
                )
        try:
            self._connection.recv()
        except EOFError:
            # The installation is at fault, which must not be recorded against compounds.
            raise RuntimeError("The process that computes descriptors could not start.") from None
        return process


def _emptied(journal: IO[bytes]) -> BytesIO:
    """What it held. Both processes share its position, so the next outcome is written at its start."""
    journal.seek(0)
    written = BytesIO(journal.read())
    journal.seek(0)
    journal.truncate()
    return written


def _ended(step: Step, status: int) -> Failure:
    if -status in (signal.SIGPROF, signal.SIGALRM):
        return Failure(f"The {step.name} calculation took longer than its limit of {step.cost.limit_s:g} s.")
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return Failure(f"The {step.name} calculation crashed ({cause}).")


def _limit(seconds: float) -> None:
    """Neither signal has a handler, so the kernel ends the process even inside compiled code. 0 lifts the limit."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * CLOCK_ALLOWANCE)


def _serve(connection: Connection, journal: int) -> None:
    end_with_parent(signal.SIGKILL)
    connection.send("ready")
    while True:
        for task in connection.recv():
            results = outcomes(task)
            for step in task.remaining:
                _limit(step.cost.limit_s)
                outcome = next(results)
                _limit(0)
                os.write(journal, pickle.dumps(outcome))
        connection.send("done")


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
