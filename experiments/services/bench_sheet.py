"""What to weigh out for an experiment."""

from dataclasses import asdict, dataclass

from experiments.efficiency.volumes import mass_to_weigh_g
from experiments.models import Experiment, Run, SignedSheet


@dataclass(frozen=True)
class Bottle:
    description: str
    doubts: list[str]
    formula_weight: float
    purity_percent: float | None
    concentration_m: float
    mass_g: float


@dataclass(frozen=True)
class SheetLine:
    flask: str
    chip_mass_g: float
    # None for a reference.
    bottle: Bottle | None


@dataclass(frozen=True)
class BenchSheet:
    assay: str
    material: str
    medium: str
    volume_ml: float
    ph: float
    ph_tolerance: float
    duration_h: float
    lines: list[SheetLine]


def mass_g(run: Run) -> float | None:
    """What to weigh out for this flask."""
    if run.batch is None or run.concentration_M is None:
        return None
    batch, volume_ml = run.batch, run.experiment.assay.protocol.volume_ml
    return mass_to_weigh_g(
        run.concentration_M, volume_ml, batch.formula_weight, batch.parents_per_formula, batch.purity_percent
    )


def mass_as_signed_g(run: Run) -> float | None:
    if not hasattr(run.experiment, "signed_sheet"):
        return mass_g(run)
    return run.experiment.signed_sheet.masses_g.get(run.flask)


def _bottle(run: Run) -> Bottle | None:
    if (batch := run.batch) is None:
        return None
    amounts = run.concentration_M or 0, mass_g(run) or 0
    return Bottle(str(batch), batch.doubts, batch.formula_weight, batch.purity_percent, *amounts)


def _todays(experiment: Experiment) -> BenchSheet:
    assay, protocol = experiment.assay, experiment.assay.protocol
    runs = experiment.runs.select_related("batch__compound").defer("times_h", "volumes_ml")
    return BenchSheet(
        assay=assay.name,
        material=assay.material.name,
        **{name: getattr(protocol, name) for name in ("medium", "volume_ml", "ph", "ph_tolerance", "duration_h")},
        lines=[SheetLine(run.flask, run.chip_mass_g, _bottle(run)) for run in runs],
    )


def freeze(experiment: Experiment) -> None:
    SignedSheet.objects.create(experiment=experiment, content=asdict(_todays(experiment)))


def of(experiment: Experiment) -> BenchSheet:
    if (signed := SignedSheet.objects.filter(experiment=experiment).first()) is None:
        return _todays(experiment)
    lines = [
        SheetLine(**line | {"bottle": line["bottle"] and Bottle(**line["bottle"])}) for line in signed.content["lines"]
    ]
    return BenchSheet(**signed.content | {"lines": lines})
