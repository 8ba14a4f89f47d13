"""An experiment's flasks as rows of text, to be typed or pasted on one page."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from django.db import transaction

from core import editing
from core.editing import Conflict
from core.errors import Refusal
from core.tables import values
from core.tables.columns import Match
from core.tables.rows import Layout, Row
from experiments.models import Experiment, Run
from experiments.services import bench, doses, evaluation, run_columns
from registry.services import naming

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
}

_MATCHES = {column.name: Match(column, column.name) for column in run_columns.COLUMNS}
# Cells that mean something only as a pair.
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


def lines(experiment: Experiment) -> list[Line]:
    runs = list(experiment.runs.select_related("batch__compound")) if experiment.id else []
    return [_line(run, {}) for run in runs]


def _line(run: Run, edit: dict[str, str]) -> Line:
    defaults = {run_columns.NUMBERS[name].name: f"{value:g}" for name, value in run.defaults.items()}
    return Line(_cells(run) | edit, run.id, _cells(run), len(run.times_h) > 1, str(run.batch or ""), defaults)


def _cells(run: Run) -> dict[str, str]:
    fields = run_columns.NUMBERS | run_columns.TEXTS
    cells: dict[str, Any] = {
        column.name: None if name in run.defaults else getattr(run, name) for name, column in fields.items()
    }
    cells |= {
        "flask": run.flask,
        "compound": run.batch.name or run.batch.compound.code if run.batch else "reference",
        "lot": run.batch and run.batch.lot,
        "deviation": run.get_deviation_display(),
        "notes": " ".join(run.notes.split()),
        "time": run.times_h[-1] if run.times_h else None,
        "volume": run.volumes_ml[-1] if run.times_h else None,
    }
    return {name: f"{cell:.12g}" if isinstance(cell, float) else cell or "" for name, cell in cells.items()}


@transaction.atomic
def save(experiment: Experiment, typed: list[Line]) -> None:
    """Stores the cells that differ from what the page showed. A `Conflict` brings the lines to show again."""
    if len(typed) > MOST_ROWS:
        raise Refusal(f"The grid takes {MOST_ROWS:,} flasks at most: import a file.")
    evaluation.lock(experiment.assay)
    stored = experiment.runs.select_related("batch__compound").in_bulk() if experiment.id else {}
    edits = [
        {name: cell.strip() for name, cell in line.cells.items() if cell != line.shown.get(name, "")} for line in typed
    ]
    _refuse_conflicts(typed, edits, stored)
    mark = values.decimal_mark(cell for edit in edits for cell in edit.values())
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
    details = run_columns.details(row)
    vars(run).update(details)
    for name in details:
        run.mark_given(name)
    run.flask = row.cells.get("flask", run.flask)
    if "compound" in row.cells or not run.id:
        if not row.text("compound"):
            raise Refusal("Name a compound, or write 'reference'.")
        run.batch = None if run_columns.is_reference(row) else finder.find(row)
    if run.batch is None and "concentration_M" in run.defaults:
        run.concentration_M = None
    elif run.batch:
        run.concentration_M = doses.molar(run.concentration_M, doses.grams_per_mole(run.batch))
    if "volume" in row.cells:
        if len(run.times_h) > 1:
            raise Refusal("The flask has a curve, which is edited on the flask's own page.")
        volume, time_h = row.quantity("volume"), row.quantity("time")
        run.volumes_ml = [] if volume is None else [volume]
        run.times_h = [experiment.assay.protocol.duration_h if time_h is None else time_h] * len(run.volumes_ml)
