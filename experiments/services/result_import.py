"""Imports results that a source reports."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from django import forms

from core import bulk, imports, locks
from core.errors import Refusal
from core.imports import RowOutcome, Status
from core.tables.columns import Column
from core.tables.reading import Source, Table
from core.tables.rows import Layout, Row
from experiments.models import Assay, Result
from experiments.services import assays, evaluation, results
from experiments.services.run_columns import CONCENTRATION
from registry.chemistry import form_names, identifiers
from registry.chemistry.files import read_structures
from registry.services import naming

PERCENT = {"%": 1.0, "percent": 1.0, "pct": 1.0}
DESCRIPTION = (
    Column("metal", ("base material", "base metal")),
    Column("alloy", ("material",)),
    Column("method", ("technique",)),
    Column("medium", ("aggressive component", "electrolyte")),
)
# Reports that agree in all of these are one.
IDENTITY = ("compound_id", "form", "concentration_M", "value", "sd", "n", "source", "date")


def as_exported(values: Iterable[Any]) -> tuple[Any, ...]:
    """As an export writes them, so that it imports back as nothing new."""
    return tuple(float(f"{value:.10g}") if isinstance(value, float) else value for value in values)


@imports.register
class ResultImporter(imports.Importer[dict[str, Any]]):
    kind = "results"
    permission = "experiments.add_result"
    columns = (
        *naming.COLUMNS,
        Column("ie", ("inhibition efficiency", "efficiency", "mean ie"), PERCENT, required=True, open_ended=True),
        Column("sd", ("ie sd", "ie std", "std", "stdev", "std dev", "standard deviation"), PERCENT),
        Column("n", ("replicates",)),
        CONCENTRATION,
        Column("form", ("salt form",)),
        Column("source", ("references", "reference", "citation", "doi")),
        Column("date", ("year",)),
        Column("assay"),
        *DESCRIPTION,
    )
    one_of = [column.name for column in naming.COLUMNS]
    takes_other_columns = False

    class Options(forms.Form):
        assay = forms.CharField(
            required=False,
            max_length=700,
            help_text="Its name. If empty, a column 'assay', or metal, alloy, method and medium, name the assays.",
        )

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options)
        self.finder = naming.BatchFinder()
        self.assays: dict[tuple[str, ...], Assay] = {}
        self.seen: dict[Assay, set[tuple[Any, ...]]] = {}
        self.changed: set[Assay] = set()

    def read(self, source: Source) -> Table:
        return read_structures(source, self.columns)

    def check(self, layout: Layout) -> None:
        super().check(layout)
        if not self.options["assay"] and not {"assay", "metal", "alloy"} & set(layout.matches):
            raise Refusal("Name the assay, or give the file a column 'assay' or 'alloy'.")

    def parse(self, row: Row) -> dict[str, Any]:
        value, n = row.quantity("ie"), row.quantity("n")
        if value is None:
            raise Refusal("The row has no efficiency.")
        if n is not None and not n.is_integer():
            raise Refusal(f"The number of replicates cannot be {n:g}.")
        year = re.fullmatch(r"([12]\d{3})([.,]0+)?", row.text("date"))
        return {
            "value": value,
            "sd": row.quantity("sd"),
            "n": None if n is None else int(n),
            "concentration_M": row.quantity("concentration"),
            "source": row.given("source"),
            "date": date(int(year[1]), 1, 1) if year else row.day("date"),
        }

    def write(self, batch: Sequence[tuple[Row, dict[str, Any]]]) -> Iterator[RowOutcome]:
        new = []
        for row, fields in batch:
            try:
                result = Result(assay=self._assay(row), **fields)
                results.complete(result)
                result.compound_id, salt = self.finder.solute(row)
            except Refusal as refusal:
                yield RowOutcome(Status.REJECTED, str(refusal))
                continue
            result.form = salt or form_names.read_salt(row.text("form"))
            key = as_exported(getattr(result, name) for name in IDENTITY)
            status = Status.EXISTING if key in self.seen[result.assay] else Status.NEW
            if status == Status.NEW:
                self.seen[result.assay].add(key)
                self.changed.add(result.assay)
                new.append(result)
            yield RowOutcome(status, " ".join(result.flags), identifiers.code(result.compound_id))
        bulk.insert_rows(Result, new)

    def _assay(self, row: Row) -> Assay:
        name = self.options["assay"] or row.given("assay")
        key = (name,) if name else tuple(row.given(column.name) for column in DESCRIPTION)
        if not self.assays and not self.options["assay"]:
            locks.alone()  # the file may name several assays, in any order
        if key not in self.assays:
            if not any(key[:2]):
                raise Refusal("The row names no assay, metal or alloy.")
            described = {column.name: row.given(column.name) for column in DESCRIPTION}
            assay = self.assays[key] = assays.by_name(name) if name else assays.by_description(**described)
            if assay not in self.seen:
                evaluation.lock(assay)
                self.seen[assay] = set(map(as_exported, assay.results.values_list(*IDENTITY)))
        return self.assays[key]

    def finish(self) -> list[str]:
        for assay in self.changed:
            evaluation.results_changed.send(assay)
        return []
