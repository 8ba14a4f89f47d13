"""What an upgrade does besides its migrations: the work that needs today's code."""

import sys

from core import jobs
from core.models import Job
from modelling.services import scoring, training

# Migrations queue these, so that they are done even if the upgrade is cut short.
QUEUED_BY_MIGRATIONS = [scoring.rescore_all.name]


def finish() -> None:
    """Here and now, so that the command that follows finds everything ready."""
    for job in Job.objects.filter(kind__in=QUEUED_BY_MIGRATIONS, state__in=Job.UNFINISHED).order_by("id"):
        _run(job)
    with jobs.kept_local():
        refits = training.refits_due()
    for job in refits:
        _run(job)


def _run(job: Job) -> None:
    print(f"Upgrading: {job}.", file=sys.stderr)
    jobs.run(job.id)
    job.refresh_from_db()
    print(job.message, file=sys.stderr)
