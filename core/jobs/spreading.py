"""Splits work into child jobs, which any idle worker may take."""

import time
from collections.abc import Sequence
from typing import Any

from core.errors import Refusal
from core.jobs import dispatch, runner
from core.jobs.kinds import Kind
from core.models import Job
from core.progress import Progress


def spread(kind: Kind, shares: Sequence[dict[str, Any]], progress: Progress) -> None:
    """Returns once all are done. The caller works through them too, so it never waits for a free worker."""
    parent = runner.current_job()
    children = [dispatch.enqueue(kind, parent=parent, **share) for share in shares]
    family = Job.objects.filter(id__in=[child.id for child in children])
    try:
        # From the end, since the workers take them from the start.
        while waiting := list(family.filter(state__in=Job.UNFINISHED).order_by("-id").values_list("id", flat=True)):
            for job_id in waiting:
                done = family.filter(state=Job.State.DONE).count()
                share = progress.part(done / len(children), (done + 1) / len(children))
                runner.run(job_id, lambda fraction, step, share=share: share(fraction))  # type: ignore[misc]
            time.sleep(0.2)
    finally:
        family.filter(state__in=Job.UNFINISHED).update(state=Job.State.CANCELLED, message="Its parent ended.")
    if failed := family.exclude(state=Job.State.DONE).first():
        raise Refusal(failed.message)
