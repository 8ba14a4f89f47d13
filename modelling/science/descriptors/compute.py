"""Answers requests for geometries and descriptors, in order and on all cores."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import chain, islice
from queue import SimpleQueue

import numpy as np

from core.parallel import cores, in_order
from modelling.science.descriptors.families import FAMILIES
from modelling.science.descriptors.geometries import GEOMETRIES
from modelling.science.descriptors.steps import Failure, Step, Task, outcomes
from modelling.science.descriptors.worker import Waiting, Worker

# Work sent to a process at a time, and how many such batches are not worth starting one for.
BATCH_S = 0.05
FEW_BATCHES = 6
# Nothing limits the time of a step in the caller's process, so only small structures are computed there.
SHORT_SMILES = 80
# Enough for the other cores to carry on behind a slow compound.
BATCHES_AHEAD_PER_CORE = 32


@dataclass(frozen=True)
class Request:
    """`geometries` are wanted for their own sake. `known` holds molblocks by method, which are used as they are."""

    smiles: str
    families: tuple[str, ...] = ()
    geometries: tuple[str, ...] = ()
    known: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    """Values by family, NaN where undefined; newly made molblocks by method; reasons by family or method."""

    values: dict[str, np.ndarray]
    geometries: dict[str, str]
    failures: dict[str, str]


def compute(requests: Iterable[Request]) -> Iterator[Answer]:
    """One answer for each request. Raises a Refusal only for a family that this installation lacks."""
    batches = _batches(map(_plan, requests))
    first = list(islice(batches, FEW_BATCHES + 1))
    if len(first) <= FEW_BATCHES and all(map(_is_harmless, chain.from_iterable(first))):
        yield from map(_answer, map(_finish_here, chain.from_iterable(first)))
    else:
        yield from map(_answer, _finish_in_workers(chain(first, batches)))


def _plan(request: Request) -> Task:
    families = [FAMILIES[name] for name in dict.fromkeys(request.families)]
    for family in families:
        family.check_installed()
    needed = dict.fromkeys([*request.geometries, *(family.geometry for family in families if family.geometry)])
    steps = [Step(name, GEOMETRIES[name].cost) for name in needed if name not in request.known]
    steps += [Step(family.name, family.cost) for family in families]
    return Task(request.smiles, tuple(steps), {name: request.known[name] for name in needed if name in request.known})


def _answer(task: Task) -> Answer:
    answer = Answer({}, {}, {})
    for step in task.steps:
        outcome = task.done[step.name]
        if isinstance(outcome, Failure):
            answer.failures[step.name] = outcome.reason
        elif isinstance(outcome, str):
            answer.geometries[step.name] = outcome
        else:
            answer.values[step.name] = outcome
    return answer


def _batches(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    batch: list[Task] = []
    work_s = 0.0
    for task in tasks:
        batch.append(task)
        # A task with nothing to do counts a little, or an endless run of them would never be answered.
        work_s += sum(step.cost.typical_s for step in task.steps) or BATCH_S / 100
        if work_s >= BATCH_S:
            yield batch
            batch, work_s = [], 0.0
    if batch:
        yield batch


def _is_harmless(task: Task) -> bool:
    return all(len(task.smiles) <= SHORT_SMILES and not step.cost.needs_own_process for step in task.steps)


def _finish_here(task: Task) -> Task:
    for step, outcome in zip(task.remaining, outcomes(task), strict=True):
        task = task.after(step, outcome)
    return task


def _finish_in_workers(batches: Iterable[list[Task]]) -> Iterator[Task]:
    waiting: Waiting = SimpleQueue()
    workers = [Worker(waiting) for _ in range(cores())]

    def submit(batch: list[Task]) -> Future[list[Task]]:
        waiting.put((batch, answer := Future[list[Task]]()))
        return answer

    try:
        yield from chain.from_iterable(in_order(submit, batches, BATCHES_AHEAD_PER_CORE * len(workers)))
    finally:
        for worker in workers:
            worker.stop()
