"""Imports results that a source reports."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from django import forms

from core import bulk, imports
from core.errors import Refusal, attempted
from core.imports import RowOutcome, Status
from core.tables.choices import Choices, Doubt
from core.tables.columns import Column
from core.tables.reading import Wanted
from core.tables.rows import Layout, Row, first_rows
from core.tables.source import Source
from core.tables.table import Table
from experiments.efficiency.conditions import Conditions
from experiments.models import Assay, Protocol, Result, ResultComponent
from experiments.services import (
    assay_finding,
    assays,
    components,
    doses,
    evaluation,
    quantities,
    reports,
    result_export,
    results,
    run_columns,
)
from experiments.services.assay_finding import AssayFinder
from experiments.services.doses import Dose
from experiments.services.reports import Reports
from registry.chemistry import form_names, identifiers, parents
from registry.chemistry.files import read_structures
from registry.services import naming

SOLUTE = (
    *naming.COLUMNS,
    *doses.COLUMNS,
    Column("form", ("salt form", "counter ion"), hinted_by=r"salt|salz\w*|counter\w*|cation|form"),
)
# By the field that each fills.
CONDITIONS = {
    "ph": Column("ph", company=r"initial|solution|value", hinted_by="ph"),
    "temperature_c": replace(run_columns.NUMBERS["temperature_c"], looks_like=None),
    "time_h": run_columns.TIME,
    "salt_M": doses.SALT,
}
OTHER_COLUMNS = (
    *CONDITIONS.values(),
    *components.numbered(SOLUTE),
    Column("n", ("replicates",), company=r"number|no"),
    reports.SOURCE,
    Column("date", ("year",)),
    *assay_finding.COLUMNS,
    *assay_finding.QUANTITY_COLUMNS,
)
NO_CONCENTRATION = (
    "The file gives no concentration. Where the protocol has one, that is taken and marked as a default; "
    "otherwise it stays unknown."
)


def _identity(result: Result) -> tuple[Any, ...]:
    solution = (value for part in result.solution for value in part)
    return (
        *solution,
        *vars(result.known_conditions).values(),
        result.value,
        result.sd,
        result.n,
        result.source,
        result.date,
    )


def with_unit_of(layout: Layout, leader: str, followers: Sequence[str]) -> Layout:
    """A deviation or a bound without a unit has that of its value."""
    unit = layout.matches[leader].unit if leader in layout.matches else None
    shared = {
        name: replace(found, unit=found.unit or unit) for name, found in layout.matches.items() if name in followers
    }
    return replace(layout, matches={**layout.matches, **shared})


def _form_in(row: Row) -> str:
    # `Na` is sodium, and `NA` is how a program writes an empty cell.
    return form_names.read_salt(row.text("form") if row.text("form") in ("Na", "na") else row.given("form"))


@imports.register
class ResultImporter(imports.Importer[dict[str, Any]]):
    kind = "results"
    permission = "experiments.add_result"
    columns = (*quantities.columns(), *OTHER_COLUMNS)
    needs = [["ie", "value"], [column.name for column in naming.COLUMNS]]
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
        named = assays.find(self.options["assay"]) if self.options["assay"] else None
        self.columns = (*quantities.columns(named), *OTHER_COLUMNS)
        self.reports: dict[Assay, Reports] = {}
        self.changed: set[Assay] = set()
        self.derived: Sequence[str] = ()
        self.doses: set[Dose] = set()

    def read(self, source: Source, wanted: Wanted) -> Table:
        return read_structures(source, wanted)

    def layout(self, table: Table, choices: Choices) -> Layout:
        if {"power_db", "origin"} <= set(table.headings):  # an export, whose efficiencies are in percent
            self.derived = result_export.DERIVED
            choices = replace(choices, units={"ie": "%", **choices.units})
        choices = reports.for_export(table, choices, self.derived)
        layout = with_unit_of(super().layout(table, choices), "ie", ["sd"])
        components.check_headings(layout, table.headings)
        for row in first_rows(table, layout):
            with suppress(Refusal):
                self.doses |= set(filter(None, [doses.given_in(row)]))
        return layout

    def check(self, layout: Layout) -> None:
        super().check(layout)
        if not self.options["assay"] and not {"assay", "metal", "alloy"} & set(layout.matches):
            raise Refusal("Name the assay, or give the file a column 'assay' or 'alloy'.")

    def doubts(self, first_rows: Sequence[Row]) -> list[Doubt]:
        return self.assays.doubts(first_rows)

    def plan(self, first_rows: Sequence[Row]) -> list[str]:
        lacks = first_rows and "concentration" not in first_rows[0].layout.matches
        return [*self.assays.plan(first_rows), *([NO_CONCENTRATION] if lacks else [])]

    def about_unused(self, layout: Layout, table: Table) -> str:
        return "" if self.derived else super().about_unused(layout, table)

    def parse(self, row: Row) -> dict[str, Any]:
        """The fields that do not depend on the assay or the registry."""
        if (n := row.quantity("n")) is not None and not n.is_integer():
            raise Refusal(f"The number of replicates cannot be {n:g}.")
        year = re.fullmatch(r"([12]\d{3})([.,]0+)?", row.text("date"))
        return {
            "n": None if n is None else int(n),
            "source": results.checked_source(row.given("source")),
            "date": date(int(year[1]), 1, 1) if year else row.day("date"),
            "extra": reports.other_columns(row, self.derived),
            **{field: row.quantity(column.name) for field, column in CONDITIONS.items()},
        }

    def _check_empty_dose(self, row: Row, protocol: Protocol) -> None:
        # Beside other values, an empty cell may as well mean "as above" or "not known".
        usual = protocol.concentration_M
        if usual and doses.given_in(row) is None and self.doses - {usual} and not self.options["empty_is_default"]:
            raise Refusal(run_columns.about_empty("The row", "concentration", f"{usual:g} M"))

    def _assay_as_it_will_be(self, row: Row) -> Assay:
        assay = self.assays.existing(row) or self.assays.draft(row)
        assay.require(Assay.Kind.COMPOUNDS)
        if not assay.id and assay.measures_efficiency and row.given("value") and not row.given("ie"):
            raise Refusal(
                f"The assay {assay} is new, and '{row.layout.matches['value'].heading}' does not say what is measured: "
                "add the assay with its quantity first, or head the column 'IE'."
            )
        return assay

    def as_stored(self, row: Row, parsed: dict[str, Any]) -> dict[str, Any]:
        assay = self._assay_as_it_will_be(row)
        value, sd = quantities.value_and_sd(row, assay)
        self._check_empty_dose(row, assay.protocol)
        names, amounts = components.described(row, doses.given_in(row), assay.protocol.concentration_M)
        return {
            "Assay": assay.name,
            "Compound": names,
            "Salt form": _form_in(row),
            "Concentration": amounts,
            "Conditions": str(Conditions(*map(parsed.get, CONDITIONS))),
            assay.quantity_label: value,
            "SD": sd,
            "n": parsed["n"],
            "Source": parsed["source"],
            "Date": parsed["date"],
            "Other columns": parsed["extra"],
        }

    def reading_ahead(self, rows: Iterator[Row]) -> Iterator[Row]:
        return self.finder.reading_ahead(rows)

    def write(self, batch: Sequence[tuple[Row, dict[str, Any]]]) -> Iterator[RowOutcome]:
        new, measured = [], [attempted(self._measured, row) for row, _ in batch]
        # Only now, so that a row which has no usable value registers nothing.
        self.finder.prepare(
            [row for (row, _), one in zip(batch, measured, strict=True) if not isinstance(one, Refusal)]
        )
        for (row, fields), found in zip(batch, measured, strict=True):
            try:
                if isinstance(found, Refusal):
                    raise found
                result = self._result(row, fields, *found)
            except Refusal as refusal:
                yield RowOutcome(Status.REJECTED, str(refusal))
                continue
            if is_new := self.reports[result.assay].add(_identity(result), result.extra, row.text("smiles")):
                self.changed.add(result.assay)
                new.append(result)
            message = " ".join(dict.fromkeys([*result.flags, *self.finder.take_remarks()]))
            yield RowOutcome(Status.NEW if is_new else Status.EXISTING, message, identifiers.code(result.compound_id))
        bulk.insert_rows(Result, new)
        components.store(new)

    def _measured(self, row: Row) -> tuple[Assay, float, float | None]:
        if not row.given("ie"):
            quantities.value_and_sd(row, self._assay_as_it_will_be(row))  # before an assay is made for it
        assay = self.assays.assay_of(row)
        if assay not in self.reports:
            evaluation.lock(assay)
            stored = assay.results.prefetch_related("components")
            self.reports[assay] = Reports((*_identity(one), one.extra) for one in stored)
        return assay, *quantities.value_and_sd(row, assay)

    def _result(self, row: Row, fields: dict[str, Any], assay: Assay, value: float, sd: float | None) -> Result:
        result = Result(assay=assay, value=value, sd=sd, **fields, **self._component(row))
        result.extra |= self.assays.not_held(row, assay) | quantities.unused(row, assay)
        result.further = [ResultComponent(**self._component(one)) for one in components.further_rows(row)]
        if result.compound.smiles:
            self._check_empty_dose(row, assay.protocol)
        results.complete(result)
        return result

    def _component(self, row: Row) -> dict[str, Any]:
        (compound, salt), form, dose = self.finder.solute(row), _form_in(row), doses.given_in(row)
        if salt and form and parents.parts_of(salt).keys() != parents.parts_of(form).keys():
            raise Refusal(f"Its structure or name is that of the salt {salt}, but its form is given as {form}.")
        batch = None
        if isinstance(dose, doses.GramsPerLitre) and (salt or not form):
            batch = self.finder.find(row)
        elif isinstance(dose, doses.GramsPerLitre):
            batch = next((one for one in compound.batches.order_by("id") if parents.salt_of(one.form) == form), None)
        return {"compound": compound, "form": salt or form, **doses.amount(dose, batch)}

    def finish(self) -> list[str]:
        for assay in self.changed:
            evaluation.results_changed.announce(assay)
        return [*dict.fromkeys(self.assays.remarks), *([] if self.doses or not self.changed else [NO_CONCENTRATION])]
