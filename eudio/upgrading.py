"""What an upgrade does besides its migrations: the work that needs today's code."""

import sys

from core import jobs
from core.models import Job
from experiments.services import bench_upgrade
from modelling.services.blind_tests import scoring
from modelling.services.training import fitting
from registry.services import rekeying

# Migrations queue these, so that they are done even if the upgrade is cut short. They run in this order:
# signed-off bench sheets are frozen before any formula weight is corrected.
QUEUED_BY_MIGRATIONS = [scoring.rescore_all.name, bench_upgrade.reevaluate_all.name, rekeying.recompute_keys.name]


def finish() -> None:
    """Here and now, so that the command that follows finds everything ready."""
    queued = Job.objects.filter(kind__in=QUEUED_BY_MIGRATIONS, state__in=Job.UNFINISHED)
    for job in sorted(queued, key=lambda job: QUEUED_BY_MIGRATIONS.index(job.kind)):
        _run(job)
    with jobs.kept_local():
        refits = fitting.refits_due()
    for job in refits:
        _run(job)


def _run(job: Job) -> None:
    print(f"Upgrading: {job}.", file=sys.stderr)
    jobs.run(job.id)
    job.refresh_from_db()
    print(job.message, file=sys.stderr)
