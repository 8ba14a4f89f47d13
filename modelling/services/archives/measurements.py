"""An archive's results, with the flasks and readings that they follow from."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from django.db.models import QuerySet
from django.forms.models import model_to_dict

from experiments.efficiency.flasks import Measure
from experiments.models import Assay, Result, Run
from experiments.models.setup import Setup
from experiments.services import evaluation, result_export
from modelling.services.archives.crate import Crate

OTHER_MEASURES = [measure for measure in Measure if measure != Measure.HYDROGEN]
FLASKS = (
    *("flask", "experiment", "date", "label", "solution", "chip_mass_g", "evaluated_at_h", "temperature_C"),
    *("pressure_hPa", "ph_before", "ph_after", "area_cm2", *map(str, OTHER_MEASURES), "excluded_because"),
)
EXCORR = (
    *("IUPAC", "isomeric_SMILES", "BaseMaterial", "Alloy", "Method", "AggressiveComponent"),
    *("Operating_Concentration_mM", "IE", "References", "Year", "result"),
)


def add_protocol(crate: Crate, assay: Assay) -> None:
    parts = {"material": model_to_dict(assay.material), "protocol": model_to_dict(assay.protocol)}
    crate.add_json("protocol.json", "The material and the protocol.", {"quantity": assay.quantity_label} | parts)


def add_results(crate: Crate, assay: Assay, chosen: QuerySet[Result]) -> None:
    results = list(chosen := chosen.order_by("assay", "compound", "id"))
    header, lines = result_export.table(chosen)
    rows = ((result.id, *line) for result, line in zip(results, lines, strict=True))
    crate.add_table("results.csv", "Each result, measured or reported.", ["result", *header], rows)
    by_run: dict[int, list[Result]] = {}
    for result in results:
        for run_id in result.run_ids or ():
            by_run.setdefault(run_id, []).append(result)
    experiments = Run.objects.filter(id__in=by_run).values("experiment")
    runs = Run.objects.filter(experiment__in=experiments).select_related("experiment", "batch__compound")
    described, efficiencies = [], []
    for _, group in groupby(runs.order_by("experiment", "id").iterator(100), lambda run: run.experiment_id):
        together, usual = list(group), assay.protocol.conditions
        found, _ = evaluation.evaluate(together, assay.protocol)
        run_of = {id(one): run.id for run, one in zip(together, found, strict=True)}
        for run, one in zip(together, found, strict=True):
            described.append(_flask_line(run, one.conditions.within(usual).time_h))
            for result in () if run.excluded_because else by_run.get(run.id, ()):
                if (measure := Measure(result.measure or Measure.HYDROGEN)) in one.efficiencies:
                    references = " ".join(str(run_of[id(other)]) for other in one.references[measure])
                    per_area = measure == Measure.MASS_LOSS and one.loss_is_per_area
                    efficiencies.append(
                        (result.id, run.id, str(measure), references, per_area, one.efficiencies[measure][0])
                    )
    crate.add_table("flasks.csv", "Every flask of the experiments that these results come from.", FLASKS, described)
    crate.add_table("readings.csv", "The raw readings.", ("flask", "time_h", "volume_mL"), _readings(runs))
    header = ["result", "flask", "measure", "references", "per_area", "ie"]
    crate.add_table(
        "efficiencies.csv", "Each flask that counts in a result, with its references.", header, efficiencies
    )


def _flask_line(run: Run, time_h: float | None) -> tuple[Any, ...]:
    solution = " + ".join(f"{part.batch} at {part.amount}" for part in (run, *run.further) if part.batch) or "reference"
    return (
        *(run.id, run.experiment.name, run.experiment.date, run.flask, solution, run.chip_mass_g, time_h),
        *(run.temperature_c, run.pressure_hpa, run.ph_before, run.ph_after, run.area_cm2),
        *(*map(run.measured.get, OTHER_MEASURES), run.excluded_because),
    )


def _readings(runs: QuerySet[Run]) -> Iterator[tuple[int, float, float]]:
    for key, times, volumes in runs.order_by("id").values_list("id", "times_h", "volumes_ml").iterator(1):
        yield from ((key, time_h, volume) for time_h, volume in zip(times, volumes, strict=True))


def add_excorr(crate: Crate, assay: Assay, results: Sequence[Result]) -> None:
    """ExCorr has one structure for each row, so mixtures and substances without one are only in results.csv."""
    setup = asdict(Setup.of(assay))
    rows = (
        (
            *(one.solute, _drawn(one), *(setup[name] for name in ("metal", "alloy", "method", "medium"))),
            *(
                one.concentration_M and one.concentration_M * 1000,
                one.value,
                one.source,
                one.date and one.date.year,
                one.id,
            ),
        )
        for one in results
        if one.compound.smiles and not one.is_mixture
    )
    crate.add_table("excorr.csv", "The results in the columns of the ExCorr table.", EXCORR, rows)


def _drawn(result: Result) -> str:
    """As the salt that was tested, where a batch shows how that is drawn."""
    salts = (batch.smiles for batch in result.compound.batches.all() if batch.form == result.form)
    return next(salts, result.compound.smiles) if result.form else result.compound.smiles
