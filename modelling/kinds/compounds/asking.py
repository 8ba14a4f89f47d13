"""Reads what a row asks a model of compounds to predict. Nothing is registered."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from core.errors import Refusal, attempted
from core.tables.parsing import parse_rows
from core.tables.reading import Wanted
from core.tables.rows import Row
from experiments.efficiency.conditions import Conditions
from experiments.models.assays import CONCENTRATION
from experiments.services import doses, result_import
from modelling.kinds.compounds.domain import CompoundQuery
from registry.chemistry import submissions, substances
from registry.chemistry.substances import Parent
from registry.models import Compound
from registry.services import lookup, naming, registration

# A list to predict has many numbers of its own, so only a heading's words and unit raise a doubt.
_CONCENTRATION = replace(doses.CONCENTRATION, looks_like=None, hinted_by=r"\w*conc\w*|\w*konz\w*|molarity")
CONDITIONS = {name: replace(column, looks_like=None, hinted_by="") for name, column in result_import.CONDITIONS.items()}
WANTED = Wanted(
    (*naming.COLUMNS, _CONCENTRATION, *CONDITIONS.values()), [[column.name for column in naming.COLUMNS]], None
)


def queries_in(rows: Iterable[Row]) -> Iterator[CompoundQuery | Refusal]:
    for batch in parse_rows(submissions.parent_drawn_in, rows, on_all_cores=True):
        # What reads as a SMILES may also be a name, such as CO or NO, and then the name counts.
        names = lookup.names_among(row.given("compound") for row, _ in batch)
        drawn = {
            row.number: parent
            for row, parent in batch
            if isinstance(parent, Parent) and (submissions.structure_column(row) or row.given("compound") not in names)
        }
        query = partial(_query, drawn, dict(zip(drawn, _as_registered(list(drawn.values())), strict=True)))
        yield from (parent if isinstance(parent, Refusal) else attempted(query, row) for row, parent in batch)


def _as_registered(parents: list[Parent]) -> list[str]:
    """Their SMILES. A registered compound gets one prediction, whichever tautomer is drawn."""
    ids = registration.find(parents)
    stored = dict(Compound.objects.filter(id__in=filter(None, ids)).values_list("id", "smiles"))
    return [stored[known] if known else parent.smiles for parent, known in zip(parents, ids, strict=True)]


def _query(drawn: Mapping[int, Parent], registered: Mapping[int, str], row: Row) -> CompoundQuery:
    """Both mappings are by the number of the row."""
    parent, dose = registered.get(row.number) or _parent_named_in(row), doses.given_in(row)
    if not parent:
        raise Refusal("It is a substance without a structure, which no model can predict.")
    molar = doses.molar(dose, naming.describe(row)[1] if isinstance(dose, doses.GramsPerLitre) else None)
    CONCENTRATION.check(molar)
    conditions = Conditions(*(row.quantity(one.name) for one in CONDITIONS.values()))
    is_as_drawn = row.number in drawn and drawn[row.number].smiles == parent
    return CompoundQuery(parent, molar, conditions, drawn[row.number].fingerprint if is_as_drawn else b"")


def _parent_named_in(row: Row) -> str:
    if not (text := row.given("compound") or row.given("cas") or row.given("name") or row.given("iupac")):
        raise Refusal("The row has no structure.")
    try:
        return lookup.compound(text).smiles
    except Refusal as unknown:
        if entry := lookup.in_dictionary(text):
            return substances.analyse(entry.smiles).parent.smiles
        try:
            return substances.analyse(text).parent.smiles
        except Refusal as invalid:
            raise invalid if lookup.looks_like_structure(text) else unknown from None
