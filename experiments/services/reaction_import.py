"""Imports reactions, with their conditions and a value or by themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django import forms

from core import bulk, imports
from core.errors import Refusal
from core.imports import RowOutcome, Status
from core.tables.choices import Choices, Doubt
from core.tables.columns import Column, plain
from core.tables.reading import Wanted
from core.tables.rows import Layout, Row
from core.tables.source import Source
from core.tables.table import Table
from experiments.models import Assay, ReactionResult
from experiments.models.reactions import REACTION_RANGES
from experiments.services import assays, evaluation, reaction_columns, reports
from experiments.services.reaction_columns import ReactionConditions
from experiments.services.results import checked_source
from registry.chemistry import identifiers
from registry.chemistry.reactions import reading
from registry.chemistry.reactions.files import REACTION, read_reactions
from registry.chemistry.reactions.reading import Drawn
from registry.models import Solvent
from registry.services import reactions, solvents

IDENTITY = ("reaction_id", "solvent_id", "fraction", "temperature_K", "value")
HEADINGS_LISTED = 12
NAME = Column("name", ("title",))
# An export adds it for the reader.
DERIVED = ("code",)


@dataclass(frozen=True)
class ReportedValue:
    conditions: ReactionConditions
    value: float
    source: str
    extra: dict[str, str]


@dataclass(frozen=True)
class ParsedReaction:
    drawn: Drawn
    name: str
    report: ReportedValue | None


@imports.register
class ReactionImporter(imports.Importer[ParsedReaction]):
    kind = "reactions"
    permission = "experiments.add_result"
    columns: Sequence[Column] = (
        Column("value", ("log k",)),
        *reaction_columns.COLUMNS,
        NAME,
        reports.SOURCE,
        Column("assay"),
    )
    needs = [["reaction"]]
    all_or_nothing = False

    class Options(forms.Form):
        assay = forms.CharField(
            required=False, max_length=700, help_text="Its name. If empty, the reactions are only registered."
        )
        value = forms.CharField(required=False, help_text="The heading of the column that holds the values.")
        solvent = forms.CharField(required=False, help_text="For rows that name none.")
        temperature_k = forms.FloatField(label="Temperature (K)", required=False, help_text="For rows that have none.")
        same_quantity = forms.BooleanField(
            required=False, help_text="The values are of the assay's quantity, although their heading is another."
        )

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options)
        self.solvents = solvents.directory()
        self.with_values = bool(self.options["assay"] or self.options["value"])
        self.remarks: list[str] = []
        self.known = assays.find(self.options["assay"]) if self.options["assay"] else None
        if self.known:
            self.known.require(Assay.Kind.REACTIONS)
        if not self.with_values:
            self.columns, self.sheets_told_apart_by = (REACTION, NAME), None

    def read(self, source: Source, wanted: Wanted) -> Table:
        if value := self.options["value"]:  # it helps to find the header
            wanted = replace(wanted, columns=[Column("value", (value,)), *wanted.columns[1:]])
        return read_reactions(source, wanted)

    def layout(self, table: Table, choices: Choices) -> Layout:
        if (wanted := self.options["value"]) and not choices.columns.get("value"):
            alike = [wanted] if wanted in table.headings else [h for h in table.headings if plain(h) == plain(wanted)]
            if len(alike) != 1:
                listed = ", ".join(table.headings[:HEADINGS_LISTED])
                raise Refusal(f"The file has no column of values headed '{wanted}' (it has: {listed}).")
            if f"{alike[0]} #2" in table.headings:
                raise Refusal(f"Two columns are headed '{alike[0]}': rename one.")
            choices = replace(choices, columns={**choices.columns, "value": alike[0]})
        return super().layout(table, reports.for_export(table, choices, ()))

    def doubts(self, first_rows: Sequence[Row]) -> list[Doubt]:
        if not self.with_values or not first_rows:
            return []
        matches, found = first_rows[0].layout.matches, []
        heading, name = matches["value"].heading, self.options["assay"]
        is_named_alike = not self.known or plain(heading) in (plain(self.known.quantity), "value")
        if self.known and not is_named_alike and not self.options["same_quantity"]:
            question = (
                f"{self.known} holds values of '{self.known.quantity}', and these are headed '{heading}'. "
                "Name another assay for them, or say that they are the same quantity."
            )
            found.append(Doubt(question, [("assay", "NAME"), ("same-quantity",)]))
        if len(named := sorted({row.given("assay") for row in first_rows} - {""})) > 1:
            own = matches["assay"].heading
            question = f"All rows are to go into {name}, but the column '{own}' says {', '.join(named[:8])}."
            found.append(
                Doubt(f"{question} Split the file, or say that it may be ignored.", [("ignore", own)], headings=[own])
            )
        return found

    def plan(self, first_rows: Sequence[Row]) -> list[str]:
        if not self.with_values or not first_rows:
            return ["Only the reactions are registered."]
        heading = first_rows[0].layout.matches["value"].heading
        if self.known:
            return [f"Adds to the assay {self.known}, which holds values of '{self.known.quantity}'."]
        return [f"Creates the assay {self.options['assay']}, for values of '{heading}'."]

    def as_stored(self, row: Row, parsed: ParsedReaction) -> dict[str, Any]:
        shown: dict[str, Any] = {"Reaction": parsed.drawn.smiles, "Name": parsed.name}
        if report := parsed.report:
            medium = report.conditions.medium
            shown |= {
                "Solvent": medium.solvent.name,
                "Mole fraction": medium.fraction,
                "Temperature (K)": report.conditions.temperature_k,
                "Value": report.value,
                "Source": report.source,
                "Other columns": report.extra,
                "Remarks": report.conditions.remark,
            }
        return shown

    def about_unused(self, layout: Layout, table: Table) -> str:
        if self.with_values:
            return super().about_unused(layout, table)
        unused = [heading for heading in layout.others(table.headings) if table.filled(heading)]
        return f"Not stored, since no assay is named: {', '.join(unused[:20])}." if unused else ""

    def check(self, layout: Layout) -> None:
        if self.options["value"] and not self.options["assay"]:
            raise Refusal("Name the assay that the values go into.")
        self.check_columns(layout)

    def check_columns(self, layout: Layout) -> None:
        super().check(layout)
        if not self.with_values:
            return
        if "value" not in layout.matches:
            raise Refusal("Name the column of values, or leave the assay out to register only the reactions.")
        for column, option in (("solvent", "solvent"), ("temperature", "temperature_k")):
            if column not in layout.matches and not self.options[option]:
                raise Refusal(
                    f"The file has no column headed {column}: rename or choose one, or give one for all rows."
                )

    def parse(self, row: Row) -> ParsedReaction:
        drawn = reading.analyse(reaction_columns.reaction_in(row))
        if not self.with_values:
            return ParsedReaction(drawn, row.given("name"), None)
        defaults = self.options["solvent"], self.options["temperature_k"]
        conditions = reaction_columns.conditions_in(row, self.solvents, *defaults)
        if (value := row.quantity("value")) is None:
            raise Refusal(f"The row has no {row.layout.matches['value'].heading}.")
        REACTION_RANGES["value"].check(value)
        derived = DERIVED if identifiers.REACTION_CODE.fullmatch(row.cells.get("code", "")) else ()
        report = ReportedValue(
            conditions, value, checked_source(row.given("source")), reports.other_columns(row, derived)
        )
        return ParsedReaction(drawn, row.given("name"), report)

    def write(self, batch: Sequence[tuple[Row, ParsedReaction]]) -> Iterator[RowOutcome]:
        if not batch:
            return
        assay = self._assay(batch[0][0].layout.matches["value"].heading) if self.with_values else None
        registered = reactions.register_all([(entry.drawn, entry.name) for _, entry in batch])
        if assay is None:
            for one in registered:
                yield RowOutcome(Status.NEW if one.is_new else Status.EXISTING, "", one.reaction.code)
            return
        stored = assay.reaction_results.filter(reaction__in=[one.reaction for one in registered])
        seen, new = reports.Reports(stored.values_list(*IDENTITY, "extra")), []
        solvent_ids = dict(Solvent.objects.values_list("name", "id"))
        for (_, entry), one in zip(batch, registered, strict=True):
            assert entry.report
            conditions = entry.report.conditions
            result = ReactionResult(
                assay=assay,
                reaction=one.reaction,
                solvent_id=solvent_ids[conditions.medium.solvent.name],
                fraction=conditions.medium.fraction,
                temperature_K=conditions.temperature_k,
                value=entry.report.value,
                source=entry.report.source,
                extra=entry.report.extra,
            )
            if is_new := seen.add((getattr(result, name) for name in IDENTITY), result.extra):
                new.append(result)
            yield RowOutcome(Status.NEW if is_new else Status.EXISTING, conditions.remark, one.reaction.code)
        bulk.insert_rows(ReactionResult, new)

    def _assay(self, heading: str) -> Assay:
        assay = assays.of_reactions(self.options["assay"], heading)
        evaluation.lock(assay)
        if assay.name.casefold() != self.options["assay"].casefold():
            self.remarks = [f"'{self.options['assay']}' is taken to be the assay {assay}."]
        return assay

    def finish(self) -> list[str]:
        return self.remarks
