"""Which assay a file's rows go into: the one that the user names, or those that its columns name."""

import re
from collections.abc import Sequence

from core import locks
from core.errors import Refusal
from core.tables.choices import Doubt
from core.tables.columns import Column
from core.tables.rows import Row
from experiments.models import Assay, Protocol, Result, Run
from experiments.services import assays
from experiments.services.assays import Description, same_name

ALLOY = r"(?i)(?:Mg[- ]?)?(?:A[AEJMSXZ]|WE|Z[EKMX]|E[VZ]|QE|LA)[- ]?\d{2,4}[A-Z]?(?:-\w+)?"
COLUMNS = (
    Column("assay", ("assay name",)),
    Column("metal", ("base material", "base metal")),
    Column(
        "alloy",
        ("material", "substrate"),
        company=r"magnesium|name|type",
        hinted_by=r"alloys?|legierung|substrates?|materials?|werkstoff",
        cell_like=ALLOY,
    ),
    Column("method", ("technique",)),
    Column("medium", ("aggressive component", "electrolyte")),
)
# As an export says what is measured.
QUANTITY_COLUMNS = (Column("value_name"), Column("value_unit"), Column("value_better"))
MOST_LISTED = 8


def _described(row: Row) -> Description:
    described = Description(*(row.given(column.name) for column in (*COLUMNS[1:], *QUANTITY_COLUMNS)))
    return described if described.quantity else described._replace(unit="", better="")


def _held_by(assay: Assay) -> dict[str, list[str]]:
    """By column: the texts that are true of the assay."""
    material, protocol = assay.material, assay.protocol
    return {
        "assay": [assay.name],
        "metal": [assays.metal_symbol(material.metal)],
        "alloy": [material.alloy, material.name, *assay.name.replace(",", " ").split(), assay.name],
        "method": [protocol.method],
        "medium": [assays.tidy_medium(protocol.medium)],
    }


def _tidy(row: Row, column: str) -> str:
    tidy = {"medium": assays.tidy_medium, "metal": assays.metal_symbol}.get(column, str)
    return tidy(row.given(column))


class AssayFinder:
    def __init__(self, name: str) -> None:
        """Without a name, the rows name their assays."""
        self.name = name
        self.remarks: list[str] = []
        self._found: dict[tuple[str, Description], Assay] = {}
        # By column: what the file's first rows say, which the user has seen.
        self._accepted: dict[str, str] = {}

    def _key(self, row: Row) -> tuple[str, Description]:
        name, described = self.name or row.given("assay"), _described(row)
        if not (name or described.metal or described.alloy):
            raise Refusal("The row names no assay, metal or alloy.")
        return name, described

    def existing(self, row: Row) -> Assay | None:
        name, described = self._key(row)
        return assays.find(name) if name else assays.find_described(described)

    def draft(self, row: Row) -> Assay:
        """For a preview: the new assay that the row would make. It is not stored."""
        name, described = self._key(row)
        protocol = Protocol(concentration_M=None) if described.method or described.medium else Protocol()
        return Assay(
            name=name or described.assay_name, quantity=described.quantity, unit=described.unit, protocol=protocol
        )

    def name_for(self, row: Row) -> str:
        name, described = self._key(row)
        return str(self.existing(row) or name or described.assay_name)

    def assay_of(self, row: Row) -> Assay:
        """Creates it if need be."""
        key = name, described = self._key(row)
        if key not in self._found:
            if not self.name and not self._found:
                locks.any_assays()
            for column, accepted in self._accepted.items():
                if _tidy(row, column) and not same_name(_tidy(row, column), accepted):
                    raise Refusal(f"Its {column} is '{row.given(column)}', and that of the first rows is not.")
            self.remarks += self._plan(row) if len(self.remarks) < MOST_LISTED else []
            self._found[key] = assays.by_name(name, described) if name else assays.by_description(described)
        return self._found[key]

    def not_held(self, row: Row, assay: Assay) -> dict[str, str]:
        """The row's cells that describe its assay and that the assay does not hold, so that the row can keep them."""
        if not any(_described(row)) and not (self.name and row.given("assay")):
            return {}
        held = _held_by(assay)
        differing = [name for name, texts in held.items() if not any(same_name(_tidy(row, name), one) for one in texts)]
        return {row.layout.matches[name].heading: row.given(name) for name in differing if row.given(name)}

    def doubts(self, rows: Sequence[Row]) -> list[Doubt]:
        """The assay that the user names never overrules the file in silence."""
        if not self.name or not rows:
            return []
        assay, found = assays.find(self.name), []
        if assay and assay.of_reactions:
            return []  # it takes none of the rows, and says so
        for column in (one.name for one in COLUMNS if one.name in rows[0].layout.matches):
            heading = rows[0].layout.matches[column].heading
            said = list({assays.name_key(_tidy(row, column)): row for row in rows if row.given(column)}.values())
            if len(said) > 1 or (said and self._contradicts(said[0], column, assay)):
                listed = ", ".join(row.given(column) for row in said[:MOST_LISTED])
                question = (
                    f"All rows are to go into the assay {assay or self.name}, but the column '{heading}' says "
                    f"{listed}. Name another assay or none, or say that the column may be ignored."
                )
                found.append(Doubt(question, [("ignore", heading)], headings=[heading]))
            elif said:
                self._accepted[column] = _tidy(said[0], column)
        return found

    def _contradicts(self, row: Row, column: str, assay: Assay | None) -> bool:
        heading, text = row.layout.matches[column].heading, row.given(column)
        if assay is None:
            are_alloys = re.fullmatch(ALLOY, self.name) and re.fullmatch(ALLOY, text)
            return bool(are_alloys) and not same_name(self.name, text)
        if heading not in self.not_held(row, assay) or not any(_held_by(assay)[column]):
            return False
        # It was accepted before.
        earlier = (Result.objects.filter(assay=assay), Run.objects.filter(experiment__assay=assay))
        return not any(rows.filter(extra__contains={heading: text}).exists() for rows in earlier)

    def plan(self, rows: Sequence[Row]) -> list[str]:
        distinct = {(self.name or row.given("assay"), _described(row)): row for row in rows}
        usable = [row for (name, described), row in distinct.items() if name or described.metal or described.alloy]
        lines = list(dict.fromkeys(line for row in usable[:50] for line in self._plan(row, with_known=True)))
        return lines[:MOST_LISTED] + (["There are further assays."] if lines[MOST_LISTED:] else [])

    def _plan(self, row: Row, with_known: bool = False) -> list[str]:
        (name, described), assay = self._key(row), self.existing(row)
        if assay is None:
            protocol = "the paper's protocol" if not (described.method or described.medium) else described.protocol_name
            alone = (
                ""
                if described.metal
                else " Its metal is not known: name it on its material's page, so that it learns from others."
            )
            return [f"The assay {name or described.assay_name} is new, with {protocol}.{alone}"]
        if name and name.casefold() != assay.name.casefold():
            return [f"'{name}' is taken to be the assay {assay}."]
        return [f"Adds to the assay {assay}."] if with_known else []
