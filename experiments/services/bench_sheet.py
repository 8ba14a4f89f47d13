from dataclasses import dataclass

from experiments.efficiency.volumes import mass_to_weigh_g
from experiments.models import Experiment, Run


@dataclass(frozen=True)
class Line:
    run: Run
    mass_g: float | None


def mass_g(run: Run) -> float | None:
    """What to weigh out for this flask."""
    if run.batch is None or run.concentration_M is None:
        return None
    batch, volume_ml = run.batch, run.experiment.assay.protocol.volume_ml
    return mass_to_weigh_g(
        run.concentration_M, volume_ml, batch.formula_weight, batch.parents_per_formula, batch.purity_percent
    )


def lines(experiment: Experiment) -> list[Line]:
    return [Line(run, mass_g(run)) for run in experiment.runs.select_related("batch__compound")]
