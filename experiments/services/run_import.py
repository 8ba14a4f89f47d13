"""Imports runs in long form (a row for each reading) or wide form (a column for each flask)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from django import forms

from core import imports
from core.errors import Refusal
from core.imports import RowOutcome, Status
from core.tables.choices import Choices, Doubt
from core.tables.reading import Wanted
from core.tables.rows import Layout, Row, first_rows
from core.tables.source import Source
from core.tables.table import Table
from experiments.models import Assay, Experiment, Protocol
from experiments.services import assay_finding, assays, components, doses, run_columns, run_forms
from experiments.services.assay_finding import AssayFinder
from experiments.services.run_columns import Clock
from experiments.services.run_drafts import Drafts
from experiments.services.run_forms import Entry
from registry.services import naming


@imports.register
class RunImporter(imports.Importer[list[Entry]]):
    kind = "runs"
    permission = "experiments.add_run"
    columns = (*run_columns.COLUMNS, *assay_finding.COLUMNS)
    needs = [[*run_columns.READINGS, "time"]]
    sheets_told_apart_by = ["experiment", "date"]

    class Options(forms.Form):
        assay = forms.CharField(max_length=200, help_text="Its name. A new one gets the paper's protocol.")
        experiment = forms.CharField(
            required=False, max_length=200, help_text="For a file that names none. If empty, the file's name."
        )
        empty_is_default = run_columns.empty_is_default_field()

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options)
        self.assays = AssayFinder(self.options["assay"])
        self.drafts: Drafts | None = None

    def read(self, source: Source, wanted: Wanted) -> Table:
        self.file_stem = Path(source.name.removesuffix(".gz")).stem[:180]
        return super().read(source, wanted)

    def layout(self, table: Table, choices: Choices) -> Layout:
        """Also settles the name of the experiment for rows that name none."""

        def form_named(name: str) -> run_forms.Form:
            return run_forms.form_of(table, choices, self.columns, name, is_chosen=bool(self.options["experiment"]))

        name = self.options["experiment"] or self.file_stem
        self.first_entries = _entries(trial := form_named(name), first_rows(table, trial.layout))
        day = next((entry.date for entry in self.first_entries if entry.date), None)
        stored = None if self.options["experiment"] else self._stored(name)
        if stored and day and stored.date != day and not self._continues(stored):
            name = f"{name} {day}"
            self.first_entries = _entries(form_named(name), first_rows(table, trial.layout))
        self.form = form_named(name)
        return self.form.layout

    @cached_property
    def known_assay(self) -> Assay | None:
        return assays.find(self.options["assay"])

    def _stored(self, name: str) -> Experiment | None:
        return self.known_assay.experiments.filter(name__iexact=name).first() if self.known_assay else None

    def _continues(self, experiment: Experiment) -> bool:
        """Whether the file is one that was loaded into it before, as it was or grown since."""
        runs = experiment.runs.values_list("flask", "volumes_ml")
        stored = {(flask.casefold(), volume) for flask, volumes in runs for volume in volumes if volume}
        given = {(entry.flask.casefold(), entry.volume_ml) for entry in self.first_entries if entry.volume_ml}
        return stored <= given or given <= stored

    def check(self, layout: Layout) -> None:
        if missing := [names[0] for names in self.form.needs if not set(names) & set(layout.matches)]:
            raise Refusal(
                f"The file has no column headed {' or '.join(missing)}. It needs flask, compound and volume, "
                "or else time and a column for each flask."
            )

    def doubts(self, first_rows: Sequence[Row]) -> list[Doubt]:
        found, name = self.assays.doubts(first_rows), self.form.experiment
        is_by_file_name = not self.options["experiment"] and any(one.experiment == name for one in self.first_entries)
        if is_by_file_name and (stored := self._stored(name)) and not self._continues(stored):
            question = (
                f"The file is named like the experiment {stored} of {stored.date}, but has other readings. "
                f"Name a new experiment for it, or name {stored} if its flasks share those references."
            )
            found.append(Doubt(question, [("experiment", "NAME")]))
        return found

    def plan(self, first_rows: Sequence[Row]) -> list[str]:
        lines = self.assays.plan(first_rows)
        days = {entry.experiment: entry.date for entry in reversed(self.first_entries)}
        for name in list(dict.fromkeys(entry.experiment for entry in self.first_entries))[:10]:
            if stored := self._stored(name):
                lines.append(f"Extends the experiment {stored} of {stored.date}, and shares its references.")
            else:
                lines.append(f"Creates the experiment {name}, dated {days[name] or 'today'}.")
        return lines

    def parse(self, row: Row) -> list[Entry]:
        return self.form.entries(row)

    def as_stored(self, row: Row, parsed: list[Entry]) -> dict[str, Any]:
        assay = self.known_assay
        protocol = assay.protocol if assay and assay.protocol_id else Protocol()
        shown: dict[str, Any] = {"Experiment": parsed[0].experiment if parsed else ""}
        for entry in parsed:
            details = {name: value for name, value in entry.details.items() if value not in (None, "", {})}
            named, amounts = self._solution(entry, details.pop("dose", None), protocol)
            time = row.text("time") if isinstance(entry.time, Clock) else entry.time
            if len(self.form.needs) == 1:
                described = named or amounts or "; ".join(map(str, details.values()))
                shown |= {"Time (h)": time, f"{entry.flask} (mL)": described if time is None else entry.volume_ml}
                continue
            if named:
                details.setdefault("chip_mass_g", f"{protocol.chip_mass_g:g} (default)")
            shown |= {"Flask": entry.flask, "Compound": named, "Concentration": amounts}
            shown |= {run_columns.label_of(name): value for name, value in details.items()}
            if entry.volume_ml is not None:
                default = f"{protocol.duration_h or 0:g} (default)"
                shown |= {"Time (h)": default if time is None else time, "Volume (mL)": entry.volume_ml}
        return shown

    def _solution(self, entry: Entry, dose: doses.Dose | None, protocol: Protocol) -> tuple[str, str]:
        """The names of its components, and their amounts."""
        if not entry.row or not naming.names_any(entry.row):
            return "", doses.in_words(dose, None) if dose else ""
        if run_columns.is_reference(entry.row):
            return "Reference", ""
        return components.described(entry.row, dose, protocol.concentration_M)

    def about_unused(self, layout: Layout, table: Table) -> str:
        return super().about_unused(layout, table) if len(self.form.needs) > 1 else ""

    def write(self, batch: Sequence[tuple[Row, list[Entry]]]) -> Iterator[RowOutcome]:
        for row, entries in batch:
            try:
                assay = self.assays.assay_of(row)
                self.drafts = self.drafts or Drafts(assay, self.assays, trusts_names=bool(self.options["experiment"]))
                is_new, compound = self.drafts.add(entries)
                remarks = " ".join(self.drafts.finder.take_remarks())
                yield RowOutcome(Status.NEW if is_new else Status.EXISTING, remarks, compound)
            except Refusal as refusal:
                yield RowOutcome(Status.REJECTED, str(refusal))

    def finish(self) -> list[str]:
        stored = self.drafts.store(empty_is_default=self.options["empty_is_default"]) if self.drafts else []
        return [*dict.fromkeys(self.assays.remarks), *stored]


def _entries(form: run_forms.Form, rows: Sequence[Row]) -> list[Entry]:
    found = []
    for row in rows:
        with suppress(Refusal):
            found += form.entries(row)
    return found
