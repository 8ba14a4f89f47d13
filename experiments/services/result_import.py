"""Imports results that a source reports."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from statistics import median
from typing import Any

from django import forms

from core import bulk, imports
from core.errors import Refusal
from core.imports import RowOutcome, Status
from core.tables.choices import Choices, Doubt
from core.tables.columns import Column, units
from core.tables.reading import Wanted
from core.tables.rows import Layout, Row, first_rows
from core.tables.source import Source
from core.tables.table import Table
from experiments.models import Assay, Protocol, Result
from experiments.services import assay_finding, doses, evaluation, reports, results, run_columns
from experiments.services.assay_finding import AssayFinder
from experiments.services.doses import Dose
from experiments.services.reports import Reports
from registry.chemistry import form_names, identifiers, parents
from registry.chemistry.files import read_structures
from registry.models import Batch
from registry.services import naming


def look_like_fractions(numbers: Sequence[float]) -> bool:
    return max(numbers) <= 1.05 and median(map(abs, numbers)) <= 3 and not all(one.is_integer() for one in numbers)


EFFICIENCY_UNITS = units(("%|percent|pct", 1), ("fraction", 100))
CONDITIONS = (Column("ph", company=r"initial|solution|value"), run_columns.TIME, run_columns.NUMBERS["temperature_c"])
COLUMNS = (
    *naming.COLUMNS,
    Column(
        "sd",
        ("ie sd", "ie std", "std", "stdev", "std dev", "standard deviation"),
        EFFICIENCY_UNITS,
        company=r"ie|inhibition|efficiency",
    ),
    Column(
        "ie",
        ("inhibition efficiency", "efficiency", "mean ie", "inhibition", "η", "protection efficiency"),
        EFFICIENCY_UNITS,
        company=r"mean|average|avg|corrosion|inhibit(ing|or)",
        open_ended=True,
        needs_unit=look_like_fractions,
    ),
    Column("n", ("replicates",), company=r"number|no"),
    doses.CONCENTRATION,
    Column("form", ("salt form", "counter ion"), hinted_by=r"salt|salz\w*|counter\w*|cation|form"),
    reports.SOURCE,
    Column("date", ("year",)),
    *assay_finding.COLUMNS,
    *CONDITIONS,
)
NO_CONCENTRATION = "The file gives no concentration, so the protocol's is taken and marked as a default."
IDENTITY = ("compound_id", "form", "concentration_M", "value", "sd", "n", "source", "date")


def with_unit_of(layout: Layout, leader: str, followers: Sequence[str]) -> Layout:
    """A deviation or a bound without a unit has that of its value."""
    unit = layout.matches[leader].unit if leader in layout.matches else None
    shared = {
        name: replace(found, unit=found.unit or unit) for name, found in layout.matches.items() if name in followers
    }
    return replace(layout, matches={**layout.matches, **shared})


@dataclass(frozen=True)
class ParsedResult:
    fields: dict[str, Any]
    dose: Dose | None


@imports.register
class ResultImporter(imports.Importer[ParsedResult]):
    kind = "results"
    permission = "experiments.add_result"
    columns = COLUMNS
    needs = [["ie"], [column.name for column in naming.COLUMNS]]
    sheets_told_apart_by = ["assay", "metal", "alloy"]

    class Options(forms.Form):
        assay = forms.CharField(
            required=False,
            max_length=700,
            help_text="Its name. If empty, a column 'assay', or metal, alloy, method and medium, name the assays.",
        )
        empty_is_default = run_columns.empty_is_default_field()

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options)
        self.finder = naming.BatchFinder()
        self.assays = AssayFinder(self.options["assay"])
        self.reports: dict[Assay, Reports] = {}
        self.changed: set[Assay] = set()
        self.derived: Sequence[str] = ()
        self.doses: set[Dose] = set()

    def read(self, source: Source, wanted: Wanted) -> Table:
        return read_structures(source, wanted)

    def layout(self, table: Table, choices: Choices) -> Layout:
        if {"power_db", "origin"} <= set(table.headings):  # an export, whose efficiencies are in percent
            self.derived = results.DERIVED
            choices = replace(choices, units={"ie": "%", **choices.units})
        choices = reports.for_export(table, choices, self.derived)
        layout = with_unit_of(super().layout(table, choices), "ie", ["sd"])
        for row in first_rows(table, layout):
            with suppress(Refusal):
                self.doses |= set(filter(None, [doses.given_in(row)]))
        return layout

    def check(self, layout: Layout) -> None:
        super().check(layout)
        if not self.options["assay"] and not {"assay", "metal", "alloy"} & set(layout.matches):
            raise Refusal("Name the assay, or give the file a column 'assay' or 'alloy'.")

    def doubts(self, first_rows: Sequence[Row]) -> list[Doubt]:
        matches = first_rows[0].layout.matches if first_rows else {}
        own = [matches[column.name].heading for column in CONDITIONS if column.name in matches]
        question = "A result has its protocol's conditions. May '{}' be kept beside it, and otherwise be ignored?"
        conditions = [Doubt(question.format(heading), [("ignore", heading)], headings=[heading]) for heading in own]
        return [*self.assays.doubts(first_rows), *conditions]

    def plan(self, first_rows: Sequence[Row]) -> list[str]:
        lacks = first_rows and "concentration" not in first_rows[0].layout.matches
        return [*self.assays.plan(first_rows), *([NO_CONCENTRATION] if lacks else [])]

    def about_unused(self, layout: Layout, table: Table) -> str:
        return "" if self.derived else super().about_unused(layout, table)

    def parse(self, row: Row) -> ParsedResult:
        value, n = row.quantity("ie"), row.quantity("n")
        if value is None:
            raise Refusal("The row has no efficiency.")
        if n is not None and not n.is_integer():
            raise Refusal(f"The number of replicates cannot be {n:g}.")
        year = re.fullmatch(r"([12]\d{3})([.,]0+)?", row.text("date"))
        # `Na` is sodium, and `NA` is how a program writes an empty cell.
        form = row.text("form") if row.text("form") in ("Na", "na") else row.given("form")
        fields = {
            "value": value,
            "sd": row.quantity("sd"),
            "n": None if n is None else int(n),
            "form": form_names.read_salt(form),
            "source": results.checked_source(row.given("source")),
            "date": date(int(year[1]), 1, 1) if year else row.day("date"),
            "extra": reports.other_columns(row, self.derived),
        }
        return ParsedResult(fields, doses.given_in(row))

    def _set_concentration(self, result: Result, dose: Dose | None, weight: float | None, protocol: Protocol) -> None:
        # Beside other values, an empty cell may as well mean "as above" or "not known".
        if dose is None and self.doses - {protocol.concentration_M} and not self.options["empty_is_default"]:
            raise Refusal(run_columns.about_empty("The row", "concentration", f"{protocol.concentration_M:g} M"))
        if (molar := doses.molar(dose, weight)) is not None:
            result.concentration_M = molar
        result.fill("concentration_M", protocol.concentration_M)

    def as_stored(self, row: Row, parsed: ParsedResult) -> dict[str, Any]:
        assay, (named, weight) = self.assays.existing(row), naming.describe(row)
        protocol = assay.protocol if assay and assay.protocol_id else Protocol()
        result = Result(**parsed.fields)
        self._set_concentration(result, parsed.dose, weight, protocol)
        return {
            "Assay": self.assays.name_for(row),
            "Compound": named,
            "Salt form": result.form,
            "Conc. (M)": result.shown("concentration_M"),
            "IE (%)": result.value,
            "SD": result.sd,
            "n": result.n,
            "Source": result.source,
            "Date": result.date,
            "Other columns": result.extra,
        }

    def write(self, batch: Sequence[tuple[Row, ParsedResult]]) -> Iterator[RowOutcome]:
        new = []
        for row, report in batch:
            try:
                result = self._result(row, report)
            except Refusal as refusal:
                yield RowOutcome(Status.REJECTED, str(refusal))
                continue
            is_new = self.reports[result.assay].add((getattr(result, name) for name in IDENTITY), result.extra)
            if is_new:
                self.changed.add(result.assay)
                new.append(result)
            message = " ".join([*result.flags, *self.finder.take_remarks()])
            yield RowOutcome(Status.NEW if is_new else Status.EXISTING, message, identifiers.code(result.compound_id))
        bulk.insert_rows(Result, new)

    def _result(self, row: Row, report: ParsedResult) -> Result:
        assay = self.assays.assay_of(row)
        if assay not in self.reports:
            evaluation.lock(assay)
            self.reports[assay] = Reports(assay.results.values_list(*IDENTITY, "extra"))
        result = Result(assay=assay, **report.fields)
        result.extra |= self.assays.not_held(row, assay)
        result.compound_id, salt = self.finder.solute(row)
        if salt and result.form and parents.parts_of(salt).keys() != parents.parts_of(result.form).keys():
            raise Refusal(f"Its structure or name is that of the salt {salt}, but its form is given as {result.form}.")
        weight = self._weight(row, result, salt) if isinstance(report.dose, doses.GramsPerLitre) else None
        result.form = salt or result.form
        self._set_concentration(result, report.dose, weight, assay.protocol)
        results.complete(result)
        return result

    def _weight(self, row: Row, result: Result, salt: str) -> float | None:
        if salt or not result.form:
            return doses.grams_per_mole(self.finder.find(row))
        bottles = Batch.objects.filter(compound=result.compound_id).order_by("id")
        return doses.grams_per_mole(next((one for one in bottles if parents.salt_of(one.form) == result.form), None))

    def finish(self) -> list[str]:
        for assay in self.changed:
            evaluation.results_changed.announce(assay)
        return [*dict.fromkeys(self.assays.remarks), *([] if self.doses or not self.changed else [NO_CONCENTRATION])]
