"""Splits work into child jobs, which any idle worker may take."""

import time
from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
from django.db import connection
from safetensors.numpy import load

from core import health
from core.arrays import to_bytes
from core.errors import Refusal
from core.jobs import dispatch, runner
from core.jobs.kinds import Kind
from core.models import Job, JobArrays
from core.progress import Progress

SHORTEST_SHARE_S = 2
POLL_S = 0.05


def divide(count: int, item_s: float, longest_s: float) -> list[slice]:
    """Shares of `count` items, each of which takes this machine `item_s`.

    A lone worker splits only at `longest_s`, so that another can join later. With several, each round deals out half
    of what is left, so that they finish together.
    """
    # No other connection would see a job made inside a transaction.
    if count * item_s <= min(2 * SHORTEST_SHARE_S, longest_s) or connection.in_atomic_block:
        return [slice(0, count)]
    workers = 1 + health.workers_elsewhere()
    shares: list[slice] = []
    start = 0
    while start < count:
        left = count - start
        if workers == 1:
            size = ceil(left / ceil(left * item_s / longest_s))
        else:
            size = ceil(np.clip(left / 2 / workers, SHORTEST_SHARE_S / item_s, longest_s / item_s))
        for first in range(start, count, size)[:workers]:
            start = min(first + size, count)
            shares.append(slice(first, start))
    return shares


def spread(kind: Kind, shares: Sequence[dict[str, Any]], progress: Progress) -> list[Job]:
    """The children, once all are done. The caller works through them too, so it never waits for a free worker."""
    parent = runner.current_job()
    dispatch.clear_leftovers()
    if parent:
        dispatch.call_off(parent.children.all())  # those of an attempt that was cut short
    ids: list[int] = []
    try:
        ids.extend(dispatch.enqueue(kind, parent=parent, **share).id for share in shares)
        family = Job.objects.filter(id__in=ids)
        while (done := family.filter(state=Job.State.DONE).count()) < len(ids):
            if failed := family.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED]).first():
                raise Refusal(failed.message)
            part = progress.part(done / len(ids), (done + 1) / len(ids))
            if free := dispatch.unclaimed().filter(id__in=ids).values_list("id", flat=True).first():
                runner.run(free, lambda fraction, step, part=part: part(fraction))  # type: ignore[misc]
            else:
                time.sleep(POLL_S)
    finally:
        dispatch.call_off(Job.objects.filter(id__in=ids))
    return list(family.order_by("id"))


def pack(arrays: Mapping[str, np.ndarray]) -> JobArrays:
    """Stores arrays that pass between the running job and its parent or children, until the parent ends."""
    job = runner.current_job()
    assert job
    content = to_bytes(arrays)
    return JobArrays.objects.create(job_id=job.parent_id or job.id, content=content)


def unpack(arrays_id: int) -> dict[str, np.ndarray]:
    return load(bytes(JobArrays.objects.get(id=arrays_id).content))
