"""An experiment's flasks as rows of text, to be typed or pasted on one page."""

import json
import re
from dataclasses import asdict, dataclass, field, replace
from itertools import zip_longest
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core import editing
from core.editing import Conflict
from core.errors import Refusal
from core.tables import values
from core.tables.columns import Match
from core.tables.rows import Layout, Row
from experiments.models import Experiment, Run, RunComponent
from experiments.models.entered import Dosed
from experiments.services import bench, doses, evaluation, run_columns
from registry.models import Batch
from registry.services import lookup, naming

MOST_ROWS = 1000
# By the names of run_columns, in the order of the page.
HEADINGS = {
    "flask": "Flask",
    "compound": "Compound",
    "concentration": "Conc. (M)",
    "mass": "Chips (g)",
    "volume": "H₂ (mL)",
    "time": "at (h)",
    "ph_before": "pH before",
    "ph_after": "pH after",
    "temperature": "T (°C)",
    "pressure": "p (hPa)",
    "lot": "Lot",
    "deviation": "Deviation",
    "operator": "Operator",
    "notes": "Notes",
    "excluded_because": "Excluded because",
    "salt_concentration": "Salt (M)",
    "evaluated_at": "Counts at (h)",
    "area": "Area (cm²)",
    "mass_loss": "Mass loss (mg)",
    "corrosion_current": "i corr (µA)",
    "polarisation_resistance": "Rp (Ω)",
}
# The page shows the columns from this one on only when they are asked for, or hold anything.
FIRST_RARE = "salt_concentration"

_MATCHES = {column.name: Match(column, column.name) for column in run_columns.COLUMNS}
# Cells that mean something only as a pair.
SOLUTION = ("compound", "lot", "concentration")
TOGETHER = (("compound", "lot"), ("time", "volume"))


@dataclass(frozen=True)
class Line:
    cells: dict[str, str]
    run_id: int | None = None
    # The cells as the page first showed them. Only what differs is stored, so two people's edits both survive.
    shown: dict[str, str] = field(default_factory=dict)
    has_curve: bool = False
    # The batch in full, which the page shows below the compound.
    bottle: str = ""
    # What stands in for the cells that were left empty.
    defaults: dict[str, str] = field(default_factory=dict)


def _runs(experiment: Experiment) -> QuerySet[Run]:
    return experiment.runs.outlined().select_related("batch__compound").prefetch_related("components__batch__compound")


def lines(experiment: Experiment) -> list[Line]:
    runs = list(_runs(experiment)) if experiment.id else []
    return [_line(run, {}) for run in runs]


def _line(run: Run, edit: dict[str, str]) -> Line:
    defaults = {
        "mass" if name == "chip_mass_g" else "concentration": f"{value:g}" for name, value in run.defaults.items()
    }
    bottles = " + ".join(map(str, _bottles(run)))
    return Line(_cells(run) | edit, run.id, _cells(run), len(run.times_h) > 1, bottles, defaults)


def _bottles(run: Run) -> list[Batch]:
    return [part.batch for part in (run, *run.further) if part.batch]


def _name(batch: Batch) -> str:
    return batch.name or batch.compound.code


def _amount(part: Dosed) -> str:
    return f"{part.grams_per_litre:.12g} g/L" if part.grams_per_litre else f"{part.concentration_M:.12g}"


def _cells(run: Run) -> dict[str, str]:
    fields = run_columns.NUMBERS | run_columns.TEXTS
    cells: dict[str, Any] = {
        column.name: None if name in run.defaults else getattr(run, name) for name, column in fields.items()
    }
    cells |= {
        "flask": run.flask,
        "compound": " + ".join(map(_name, _bottles(run))) or "reference",
        "lot": " + ".join(batch.lot for batch in _bottles(run)) if any(batch.lot for batch in _bottles(run)) else "",
        "concentration": run.batch
        and "concentration_M" not in run.defaults
        and " + ".join(map(_amount, (run, *run.further))),
        "deviation": run.get_deviation_display(),
        "notes": " ".join(run.notes.split()),
        "time": run.times_h[-1] if run.times_h else None,
        "volume": run.volumes_ml[-1] if run.times_h else None,
    }
    return {name: f"{cell:.12g}" if isinstance(cell, float) else cell or "" for name, cell in cells.items()}


@transaction.atomic
def save(experiment: Experiment, typed: list[Line]) -> None:
    """Stores the cells that differ from what the page showed. A `Conflict` brings the lines to show again."""
    evaluation.lock(experiment.assay)
    stored = _runs(experiment).in_bulk() if experiment.id else {}
    edits = [
        {name: cell.strip() for name, cell in line.cells.items() if cell != line.shown.get(name, "")} for line in typed
    ]
    if sum(map(bool, edits)) > MOST_ROWS:
        raise Refusal(f"The grid changes {MOST_ROWS:,} flasks at a time: import a file.")
    _refuse_conflicts(typed, edits, stored)
    mark = values.decimal_mark(cell for edit in edits for whole in edit.values() for cell in whole.split(" + "))
    finder = naming.BatchFinder()
    runs, faults = [], []
    for number, (line, edit) in enumerate(zip(typed, edits, strict=True), 1):
        if not edit or (not line.run_id and not any(edit.values())):
            continue
        run = stored[line.run_id] if line.run_id else Run(flask=str(number))
        for together in TOGETHER:
            if set(together) & set(edit):
                edit = {name: _cells(run)[name] if line.run_id else "" for name in together} | edit
        layout = Layout(
            {name: _MATCHES[name] for name in edit if name in _MATCHES}, dict.fromkeys(edit, mark), typed=True
        )
        row = Row(number, edit, layout)
        try:
            _apply(row, run, experiment, finder)
            bench.complete(run, experiment.assay.protocol)
            runs.append(run)
        except Refusal as refusal:
            faults.append(f"Row {number}: {refusal}")
    if faults:
        raise Refusal("\n".join(faults))
    bench.save_experiment(experiment, runs)


def _refuse_conflicts(typed: list[Line], edits: list[dict[str, str]], stored: dict[int, Run]) -> None:
    clashes, again = [], []
    for number, (line, edit) in enumerate(zip(typed, edits, strict=True), 1):
        if line.run_id in stored:
            run = stored[line.run_id]
            now = _cells(run)
            related = {name for together in TOGETHER if set(together) & set(edit) for name in together}
            for name in [name for name in HEADINGS if name in edit or name in related]:
                if editing.clashes(line.shown.get(name, ""), now[name], edit.get(name, line.shown.get(name, ""))):
                    theirs = f"“{now[name]}”" if now[name] else "nothing"
                    clashes.append(
                        f"Row {number}: while you were editing, somebody changed “{HEADINGS[name]}” to {theirs}."
                    )
            again.append(_line(run, edit))
        elif line.run_id and edit:
            clashes.append(f"Row {number}: somebody has deleted this flask. Saving again makes it anew.")
            again.append(Line(line.cells))
        elif not line.run_id:
            again.append(line)
    if clashes:
        advice = "Nothing is saved yet. What you typed is still here: save again to replace theirs with it."
        raise Conflict("\n".join([*clashes, advice]), {"flasks": as_json(again)})


def as_json(shown: list[Line]) -> str:
    return json.dumps([asdict(line) for line in shown])


def _apply(row: Row, run: Run, experiment: Experiment, finder: naming.BatchFinder) -> None:
    if not run.id or row.cells.keys() & set(SOLUTION):
        _set_solution(run, {**(_cells(run) if run.id else {}), **row.cells}, row, finder)
    others = {name: found for name, found in row.layout.matches.items() if name not in SOLUTION}
    details = run_columns.details(replace(row, layout=replace(row.layout, matches=others)))
    vars(run).update(details)
    for name in details:
        run.mark_given(name)
    run.flask = row.cells.get("flask", run.flask)
    if "volume" in row.cells:
        if len(run.times_h) > 1:
            raise Refusal("The flask has a curve, which is edited on the flask's own page.")
        volume, time_h = row.quantity("volume"), row.quantity("time")
        run.volumes_ml = [] if volume is None else [volume]
        run.times_h = [
            bench.reading_time_h(run, experiment.assay.protocol) if time_h is None else time_h for _ in run.volumes_ml
        ]


def _set_solution(run: Run, cells: dict[str, str], row: Row, finder: naming.BatchFinder) -> None:
    """A mixture has a `+` between its components, in each of the three cells."""
    if not (text := cells.get("compound", "")):
        raise Refusal("Name a compound, or write 'reference'.")
    held = {(_name(batch), batch.lot): batch for batch in _bottles(run)}
    names = [text] if " + " not in text or lookup.by_name(text) else text.split(" + ")
    amounts, lots = (re.split(r"(?<![eE])\+", cells.get(name, "")) for name in ("concentration", "lot"))
    lots = lots if names[1:] else [cells.get("lot", "")]
    if len(amounts) > len(names) or len(lots) > len(names):
        raise Refusal(
            "It has more concentrations or lots than compounds: write a mixture as 'A + B' and '0.05 + 0.01'."
        )
    layout = replace(row.layout, matches={name: _MATCHES[name] for name in SOLUTION})
    parts = []
    for name, lot, amount in zip_longest(names, lots, amounts, fillvalue=""):
        part = Row(row.number, dict(zip(SOLUTION, map(str.strip, (name, lot, amount)), strict=True)), layout)
        is_reference = run_columns.is_reference(part) and not names[1:]
        batch = None if is_reference else held.get((name.strip(), lot.strip())) or finder.find(part)
        parts.append({"batch": batch, **doses.amount(doses.given_in(part), batch)})
    run.further = [RunComponent(**part) for part in parts[1:]]
    for name, value in parts[0].items():
        setattr(run, name, value)
    run.mark_given("concentration_M")
