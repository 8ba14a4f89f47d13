"""Brings stored experiments under today's rules. A migration queues this."""

import re
from collections.abc import Iterator

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Concat

from core import audit, jobs, locks
from core.progress import Progress
from core.wording import listed
from experiments.models import Assay, Experiment, Material, Protocol, Result
from experiments.models.assays import PAPERS_CONCENTRATION_M
from experiments.services import bench_sheet, evaluation, results
from experiments.services.assay_finding import ALLOY

MOST_LISTED = 100


@jobs.kind("reevaluate_all", "Evaluate the experiments by today's rules", jobs.Rights.of("experiments.experiment"))
def reevaluate_all(progress: Progress) -> jobs.Finish:
    def finish() -> jobs.Outcome:
        locks.alone()
        for experiment in Experiment.objects.filter(signed_off_at__isnull=False, signed_sheet=None):
            bench_sheet.freeze(experiment)
        results.mark_mixtures(Result.objects.filter(Q(form__contains=",") | Q(compound__smiles__contains=".")))
        for assay in Assay.objects.filter(experiments__isnull=False).distinct():
            evaluation.refresh(assay, list(assay.experiments.values_list("id", flat=True)))
        lines = [f"Evaluated {Experiment.objects.count():,} experiments.", *_forget_defaults(), *_to_check()]
        return jobs.Outcome("\n".join(lines))

    return finish


def _with_papers_values() -> QuerySet[Protocol]:
    """Format 1 gave these values to every new protocol, whatever its medium."""
    paper = Protocol()
    alike = Protocol.objects.filter(concentration_M=paper.concentration_M, ph=paper.ph, duration_h=paper.duration_h)
    return alike.exclude(method=paper.method, medium=paper.medium)


def _forget_defaults() -> Iterator[str]:
    """Only where nobody can have meant them: an import named the protocol, and nobody has edited or run it."""
    edited = audit.events(Protocol).filter(pgh_label="update").values("pgh_obj")
    unused = _with_papers_values().exclude(id__in=edited).exclude(assay__experiments__isnull=False)
    made_by_import = unused.filter(name=Concat("method", Value(", "), "medium"))
    if count := made_by_import.update(concentration_M=None, ph=None, duration_h=None):
        yield f"The concentration, pH and duration of {count:,} imported protocols were defaults, and are now empty."


def _to_check() -> Iterator[str]:
    magnesium = Material.objects.filter(metal="Mg")
    doubtful = {
        "These materials may be of magnesium only by default": [
            one for one in magnesium if not re.search(rf"{ALLOY}|mg|magnesium", f"{one.name} {one.alloy}")
        ],
        "These protocols may have 0.05 M, pH 7 and 20 h only by default": _with_papers_values(),
        "These assays have results at 0.05 M, which a file without concentrations may have left": Assay.objects.filter(
            protocol__concentration_M=None, results__concentration_M=PAPERS_CONCENTRATION_M
        ).distinct(),
        "These results are of several substances, and no longer count as one": Result.objects.filter(is_mixture=True),
    }
    for what, rows in doubtful.items():
        if rows:
            yield f"Please check. {what}: {listed([f'‘{row}’' for row in rows], MOST_LISTED)}."
