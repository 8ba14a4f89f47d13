"""Brings stored experiments under today's rules. A migration queues this."""

from core import jobs, locks
from core.progress import Progress
from experiments.models import Assay, Experiment
from experiments.services import bench_sheet, evaluation


@jobs.kind("reevaluate_all", "Evaluate the experiments by today's rules", jobs.Rights.of("experiments.experiment"))
def reevaluate_all(progress: Progress) -> jobs.Finish:
    def finish() -> jobs.Outcome:
        locks.alone()
        for experiment in Experiment.objects.filter(signed_off_at__isnull=False, signed_sheet=None):
            bench_sheet.freeze(experiment)
        for assay in Assay.objects.filter(experiments__isnull=False).distinct():
            evaluation.refresh(assay, list(assay.experiments.values_list("id", flat=True)))
        return jobs.Outcome(f"Evaluated {Experiment.objects.count():,} experiments.")

    return finish
