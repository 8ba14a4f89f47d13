"""Spreads work that holds the GIL, as most of RDKit's does, over the cores."""

import ctypes
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

PR_SET_PDEATHSIG = 1
WAITING_EVERY_S = 0.1


def cores() -> int:
    return len(os.sched_getaffinity(0))


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def in_order(
    submit: Callable[[Item], Future[Answer]],
    items: Iterable[Item],
    ahead: int,
    waiting: Callable[[], None] = lambda: None,
) -> Iterator[Answer]:
    """The items' answers, with at most `ahead` of them under way. `waiting` is called while it waits."""
    remaining = iter(items)
    pending = deque(map(submit, islice(remaining, ahead)))
    while pending:
        while not wait([pending[0]], WAITING_EVERY_S).done:
            waiting()
        pending.extend(map(submit, islice(remaining, 1)))
        yield pending.popleft().result()


def parallel_map(function: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """`map` in order, reading only a few items ahead. `function` must be importable without Django."""
    remaining = iter(items)
    first = list(islice(remaining, 2))
    if len(first) < 2 or cores() == 1 or multiprocessing.current_process().daemon:
        yield from map(function, chain(first, remaining))
        return
    # Spawned, since forking after torch or OpenMP has run hangs the child.
    pool = ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn"), initializer=_serve_parent)
    try:
        yield from in_order(lambda item: pool.submit(function, item), chain(first, remaining), 2 * cores())
    finally:
        pool.shutdown(cancel_futures=True)


def end_with_parent(by: signal.Signals) -> None:
    """Has the kernel signal this process when its parent ends, even if the parent is killed outright."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(by))


def _serve_parent() -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent(signal.SIGKILL)
