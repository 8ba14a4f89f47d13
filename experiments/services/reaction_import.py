"""Imports reactions, with their conditions and a value or by themselves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms

from core import bulk, imports
from core.errors import Refusal
from core.imports import RowOutcome, Status
from core.tables.columns import Column, plain
from core.tables.reading import Source, Table
from core.tables.rows import Layout, Row
from experiments.models import Assay, ReactionResult
from experiments.models.reactions import REACTION_RANGES
from experiments.services import assays, evaluation, reaction_columns
from experiments.services.reaction_columns import Conditions
from experiments.services.result_import import as_exported
from registry.chemistry.reactions import reading
from registry.chemistry.reactions.files import read_reactions
from registry.chemistry.reactions.reading import Drawn
from registry.models import Solvent
from registry.services import reactions, solvents

# Reports that agree in all of these are one.
IDENTITY = ("reaction_id", "solvent_id", "fraction", "temperature_K", "value")
HEADINGS_LISTED = 12


@dataclass(frozen=True)
class Report:
    conditions: Conditions
    value: float
    source: str


@dataclass(frozen=True)
class Entry:
    drawn: Drawn
    name: str
    report: Report | None


@imports.register
class ReactionImporter(imports.Importer[Entry]):
    kind = "reactions"
    permission = "experiments.add_result"
    columns = (
        Column("value", ("log k",)),
        *reaction_columns.COLUMNS,
        Column("name", ("title",)),
        Column("source", ("references", "reference", "citation", "doi")),
    )
    one_of = ["reaction"]
    all_or_nothing = False
    takes_other_columns = False

    class Options(forms.Form):
        assay = forms.CharField(
            required=False, max_length=700, help_text="Its name. If empty, the reactions are only registered."
        )
        value = forms.CharField(required=False, help_text="The heading of the column that holds the values.")
        solvent = forms.CharField(required=False, help_text="For rows that name none.")
        temperature_k = forms.FloatField(label="Temperature (K)", required=False, help_text="For rows that have none.")

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options)
        self.solvents = solvents.directory()
        self.with_values = bool(self.options["assay"] or self.options["value"])
        self.remarks: list[str] = []
        if known := Assay.objects.filter(name__iexact=self.options["assay"]).first():
            known.require(Assay.Kind.REACTIONS)

    def read(self, source: Source) -> Table:
        return read_reactions(source, self.columns)

    def layout(self, table: Table, chosen: Mapping[str, str]) -> Layout:
        if (wanted := self.options["value"]) and not chosen.get("value"):
            alike = [wanted] if wanted in table.headings else [h for h in table.headings if plain(h) == plain(wanted)]
            if len(alike) != 1:
                listed = ", ".join(table.headings[:HEADINGS_LISTED])
                raise Refusal(f"The file has no column of values headed '{wanted}' (it has: {listed}).")
            if f"{alike[0]} #2" in table.headings:
                raise Refusal(f"Two columns are headed '{alike[0]}': rename one.")
            chosen = {**chosen, "value": alike[0]}
        return super().layout(table, chosen)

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

    def parse(self, row: Row) -> Entry:
        drawn = reading.analyse(reaction_columns.reaction_in(row))
        if not self.with_values:
            return Entry(drawn, row.given("name"), None)
        defaults = self.options["solvent"], self.options["temperature_k"]
        conditions = reaction_columns.conditions_in(row, self.solvents, *defaults)
        if (value := row.quantity("value")) is None:
            raise Refusal(f"The row has no {row.layout.matches['value'].heading}.")
        REACTION_RANGES["value"].check(value)
        return Entry(drawn, row.given("name"), Report(conditions, value, row.given("source")))

    def write(self, batch: Sequence[tuple[Row, Entry]]) -> Iterator[RowOutcome]:
        if not batch:
            return
        assay = self._assay(batch[0][0].layout.matches["value"].heading) if self.with_values else None
        registered = reactions.register_all([(entry.drawn, entry.name) for _, entry in batch])
        if assay is None:
            for one in registered:
                yield RowOutcome(Status.NEW if one.is_new else Status.EXISTING, "", one.reaction.code)
            return
        stored = assay.reaction_results.filter(reaction__in=[one.reaction for one in registered])
        seen, new = set(map(as_exported, stored.values_list(*IDENTITY))), []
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
            )
            key = as_exported(getattr(result, name) for name in IDENTITY)
            yield RowOutcome(Status.EXISTING if key in seen else Status.NEW, conditions.remark, one.reaction.code)
            if key not in seen:
                seen.add(key)
                new.append(result)
        bulk.insert_rows(ReactionResult, new)

    def _assay(self, heading: str) -> Assay:
        assay = assays.of_reactions(self.options["assay"], heading)
        evaluation.lock(assay)
        if plain(heading) not in (plain(assay.quantity), "value"):
            self.remarks = [f"The values of '{heading}' now stand beside those of '{assay.quantity}' in {assay}."]
        return assay

    def finish(self) -> list[str]:
        return self.remarks
