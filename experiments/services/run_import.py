"""Imports runs in long form (a row for each reading) or wide form (a column for each flask)."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from django import forms

from core import imports
from core.errors import Refusal
from core.imports import RowOutcome, Status
from core.tables import values
from core.tables.columns import Match, count_known, match
from core.tables.reading import Source, Table
from core.tables.rows import Layout, Row
from experiments.services import assays, run_columns
from experiments.services.run_columns import COLUMNS, DATE, EXPERIMENT, FLASK, NUMBERS, TIME, VOLUME
from experiments.services.run_drafts import Drafts, Entry
from registry.services import naming

# The columns of a wide file that are not flasks.
SHARED = (EXPERIMENT, DATE, TIME, NUMBERS["temperature_c"], NUMBERS["pressure_hpa"], run_columns.TEXTS["notes"])
_HEADING = re.compile(r"(.*?)(?:[\s_/(\[]+(ml|cm3|cm³|l)[)\]]?)?( #\d+)?", re.IGNORECASE)


@imports.register
class RunImporter(imports.Importer[list[Entry]]):
    kind = "runs"
    permission = "experiments.add_run"
    columns = COLUMNS
    previous: tuple[dict[str, str], tuple[str, date | None], dict[str, Any]] | None = None

    class Options(forms.Form):
        assay = forms.CharField(max_length=200, help_text="Its name. A new one gets the paper's protocol.")
        experiment = forms.CharField(
            required=False, max_length=200, help_text="For a file that names none. If empty, the file's name."
        )

    def read(self, source: Source) -> Table:
        self.default_experiment = self.options["experiment"] or Path(source.name).stem[:200]
        return super().read(source)

    def layout(self, table: Table, chosen: Mapping[str, str]) -> Layout:
        long_form = (FLASK, *naming.COLUMNS)
        self.flask_columns: dict[str, Match] = {}
        if count_known(long_form, table.headings) or any(chosen.get(column.name) for column in long_form):
            self.takes_other_columns = False
            layout = super().layout(table, chosen)
            self.reading_columns = [layout.matches[name] for name in ("time", "volume") if name in layout.matches]
            return layout
        shared = {column.name for column in SHARED}
        layout = Layout.of(table, SHARED, {name: heading for name, heading in chosen.items() if name in shared})
        for heading in layout.others(table.headings):
            if parts := _HEADING.fullmatch(heading):
                label = parts[1] + (parts[3] or "")
                self.flask_columns[label] = Match(VOLUME, heading, VOLUME.factor(parts[2] or "mL") or 1)
        return layout

    def check(self, layout: Layout) -> None:
        needed = ["time"] if self.flask_columns else ["flask", "volume"]
        if missing := [name for name in needed if name not in layout.matches]:
            raise Refusal(
                f"The file has no column headed {' or '.join(missing)}. It needs flask, compound and volume, "
                "or else time and a column for each flask."
            )

    def parse(self, row: Row) -> list[Entry]:
        return self._parse_wide(row) if self.flask_columns else self._parse_long(row)

    def _parse_long(self, row: Row) -> list[Entry]:
        if not row.given("flask"):
            raise Refusal("The row names no flask.")
        reading = (run_columns.time(row), row.quantity("volume"))
        if reading[0] is None and reading[1] is not None and "time" in row.layout.matches:
            raise Refusal("The volume has no time.")
        # Along a curve only the reading changes, so the rest is parsed, and later checked, once.
        described = {**row.cells, **{found.heading: "" for found in self.reading_columns}}
        if self.previous is None or described != self.previous[0]:
            self.previous = described, self._experiment(row), run_columns.details(row)
        _, experiment, details = self.previous
        return [Entry(*experiment, row.text("flask"), row, details, *reading)]

    def _parse_wide(self, row: Row) -> list[Entry]:
        experiment = self._experiment(row)
        filled = {
            label: found
            for label, found in self.flask_columns.items()
            if row.cells.get(found.heading, "").lower() not in values.MISSING
        }
        if row.text("time")[:1].isalpha() and (described := match(COLUMNS, [row.text("time")], {})):
            # A row such as `compound, reference, Glycine` or `mass_g, 0.5, 0.55` describes the flasks.
            (what,) = described.values()
            rows = {label: row.seen_as(replace(what, heading=found.heading)) for label, found in filled.items()}
            return [Entry(*experiment, label, one, run_columns.details(one)) for label, one in rows.items()]
        time = run_columns.time(row)
        if time is None:
            raise Refusal("The row has no time.")
        details = run_columns.details(row)
        return [
            Entry(*experiment, label, None, details, time, row.read_quantity(found)) for label, found in filled.items()
        ]

    def _experiment(self, row: Row) -> tuple[str, date | None]:
        day = row.day("date")
        if "experiment" not in row.layout.matches:
            named_by_date = day and not self.options["experiment"] and not self.flask_columns
            return (str(day) if named_by_date else self.default_experiment), day
        name = row.given("experiment")
        if not 0 < len(name) <= 200:
            raise Refusal("The row needs an experiment, named in 200 characters at most.")
        named_day = _day_in(name, row.layout.day_first)
        return str(named_day or name), day or named_day

    @cached_property
    def drafts(self) -> Drafts:
        return Drafts(assays.by_name(self.options["assay"]))

    def write(self, batch: Sequence[tuple[Row, list[Entry]]]) -> Iterator[RowOutcome]:
        for _, entries in batch:
            try:
                is_new, compound = self.drafts.add(entries)
                yield RowOutcome(Status.NEW if is_new else Status.EXISTING, compound=compound)
            except Refusal as refusal:
                yield RowOutcome(Status.REJECTED, str(refusal))

    def finish(self) -> list[str]:
        return self.drafts.store()


@lru_cache(maxsize=1024)
def _day_in(name: str, day_first: bool | None) -> date | None:
    """The date that names an experiment, so that `4.1.2027` and `2027-01-04` are the same one."""
    if re.fullmatch(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}", name):
        with suppress(Refusal):
            return values.day(name, day_first)
    return None
