"""What to weigh out for an experiment."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from experiments.efficiency.conditions import Conditions
from experiments.efficiency.volumes import mass_to_weigh_g
from experiments.models import Experiment, Protocol, Run, SignedSheet
from experiments.models.entered import Dosed
from registry.chemistry.hazards import Hazards
from registry.models import Batch
from registry.services import safety


@dataclass(frozen=True)
class Bottle:
    description: str
    doubts: list[str]
    formula_weight: float | None
    purity_percent: float | None
    amount: str
    mass_g: float
    # Empty on a sheet that was signed off before hazards were shown.
    hazards: str = ""


@dataclass(frozen=True)
class SheetLine:
    flask: str
    chip_mass_g: float
    # A reference has none.
    bottles: list[Bottle]
    # Those that are not the protocol's.
    conditions: str = ""


@dataclass(frozen=True)
class BenchSheet:
    assay: str
    material: str
    medium: str
    volume_ml: float
    ph: float | None
    ph_tolerance: float
    duration_h: float | None
    lines: list[SheetLine]
    temperature_c: float | None = None
    salt_M: float | None = None


def mass_g(part: Dosed, batch: Batch, volume_ml: float) -> float:
    """What to weigh out of this batch, for one flask."""
    if batch.formula_weight is None:
        return mass_to_weigh_g(part.grams_per_litre or 0, volume_ml, 1, 1, batch.purity_percent)
    return mass_to_weigh_g(
        part.concentration_M or 0, volume_ml, batch.formula_weight, batch.parents_per_formula, batch.purity_percent
    )


def masses_g(run: Run) -> list[float]:
    """For each of the flask's components. Once the experiment is signed off, as they were then."""
    if hasattr(run.experiment, "signed_sheet"):
        return run.experiment.signed_sheet.masses_g.get(run.flask, [])
    return [
        mass_g(part, part.batch, run.experiment.assay.protocol.volume_ml) for part in (run, *run.further) if part.batch
    ]


def _line(run: Run, protocol: Protocol, hazards: Mapping[int, Hazards]) -> SheetLine:
    bottles = [
        Bottle(
            str(batch),
            batch.doubts,
            batch.formula_weight,
            batch.purity_percent,
            part.amount,
            mass_g(part, batch, protocol.volume_ml),
            str(hazards[batch.compound_id]),
        )
        for part in (run, *run.further)
        if (batch := part.batch)
    ]
    own = Conditions(run.ph_before, run.temperature_c, run.evaluated_at_h, run.salt_M)
    unusual = [
        name
        for name in own.given
        if name not in protocol.conditions.given or name in own.differences(protocol.conditions)
    ]
    return SheetLine(run.flask, run.chip_mass_g, bottles, str(own.only(unusual)))


def _todays(experiment: Experiment) -> BenchSheet:
    assay, protocol = experiment.assay, experiment.assay.protocol
    runs = experiment.runs.select_related("batch__compound").prefetch_related("components__batch__compound")
    flasks = list(runs)
    hazards = safety.of({part.batch.compound for run in flasks for part in (run, *run.further) if part.batch})
    copied = ("medium", "volume_ml", "ph", "ph_tolerance", "duration_h", "temperature_c", "salt_M")
    return BenchSheet(
        assay=assay.name,
        material=assay.material.name,
        lines=[_line(run, protocol, hazards) for run in flasks],
        **{name: getattr(protocol, name) for name in copied},
    )


def freeze(experiment: Experiment) -> None:
    SignedSheet.objects.create(experiment=experiment, content=asdict(_todays(experiment)))


def of(experiment: Experiment) -> BenchSheet:
    if (signed := SignedSheet.objects.filter(experiment=experiment).first()) is None:
        return _todays(experiment)
    lines = [
        SheetLine(**line | {"bottles": [Bottle(**one) for one in line["bottles"]]}) for line in signed.content["lines"]
    ]
    return BenchSheet(**signed.content | {"lines": lines})
