"""A compound as someone hands it in, by form or as a row of a file."""

import hashlib
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from core.errors import Refusal, attempted
from core.tables.columns import Column, units
from core.tables.rows import Row
from registry.chemistry import identifiers
from registry.chemistry.substances import Parent, Substance, analyse, without_structure

_DATABASES = r"pubchem|openeye|chembl|chebi|rdkit"
_SUBJECT = r"compound|chemical|molecule|substance|inhibitor|additive|product|cmpd|mol"
STRUCTURE_COLUMNS = (
    Column("molfile", ("molblock", "ctab")),
    # Those that keep stereo come first: in PubChem's tables, a canonical SMILES has none.
    Column(
        "smiles",
        ("cxsmiles", "isomeric smiles", "iso smiles", "smiles", "structure", "canonical smiles", "can smiles", "smi"),
        company=rf"{_DATABASES}|{_SUBJECT}|code|string|notation|std|standard(i[sz]ed)?|structure",
    ),
    Column("inchi", company=rf"{_DATABASES}|iupac|std|standard|code|string"),
)
NAME = Column(
    "name",
    (
        "compound name",
        "chemical name",
        "molecule name",
        "substance name",
        "sample name",
        "cmpdname",
        "product description",
    ),
    company=rf"{_DATABASES}|{_SUBJECT}|common|trivial|pref(erred)?|item",
)
COMPOUND = Column("compound", ("compound id", "inhibitor", "additive", "substance", "chemical", "molecule"))
IUPAC = Column("iupac", ("iupac name",), company=r"pubchem")
CAS = Column("cas", ("casrn", "casno", "registry no", "registry number"), company=r"number|no|nr|rn|num|reg(istry)?")
PERCENT = units(("%|percent|pct", 1))
# An export adds these for the reader; they follow from the structure.
DERIVED = ("parent_smiles", "parent_formula", "parent_weight", "parent_inchikey", "batch_form", "batch_formula_weight")
SIMILARITY = "similarity_to_query"
COLUMNS = (
    *STRUCTURE_COLUMNS,
    NAME,
    COMPOUND,
    IUPAC,
    Column("synonyms", ("synonym", "other names", "cmpdsynonym")),
    Column("batch_name"),
    Column("title"),
    CAS,
    Column("supplier", ("vendor", "manufacturer")),
    Column("supplier_code", ("catalogue number", "catalog number", "catalog no", "product number", "order number")),
    Column("lot", ("lot number", "lot no")),
    Column("purity", units=PERCENT),
    Column("without_structure"),
)
Value = TypeVar("Value")
# Marks an exported heading that would otherwise be taken for one of the columns above.
EXTRA_PREFIX = "extra: "


@dataclass(frozen=True, slots=True)
class Submission:
    substance: Substance
    names: tuple[str, ...] = ()
    cas: str = ""
    supplier: str = ""
    supplier_code: str = ""
    lot: str = ""
    purity_percent: float | None = None
    extra: dict[str, str] = field(default_factory=dict)
    # What was wrong with a side field, which costs no good structure.
    remarks: tuple[str, ...] = ()
    # The bottle's own name, where that is not the first of the names.
    batch_name: str | None = None
    # For a row of a file: a hash of all its cells, and the id that it gives for its compound.
    row_key: str = ""
    compound_id: int = 0
    # The row's SMILES, where a correction has replaced it.
    drawn_as: str = ""
    # Whether a structure is missing because the substance has none, and not because it was left out.
    has_no_structure: bool = False

    @property
    def label(self) -> str:
        return "".join(self.names[:1]) if self.batch_name is None else self.batch_name


def tidy_names(names: Iterable[str]) -> tuple[str, ...]:
    tidy = tuple(dict.fromkeys(" ".join(name.split()) for name in names if name.strip()))
    if any(len(name) > identifiers.LONGEST_NAME for name in tidy):
        raise Refusal(f"A name is longer than {identifiers.LONGEST_NAME:,} characters.")
    if len(tidy) > identifiers.MOST_NAMES:
        raise Refusal(f"A compound may have {identifiers.MOST_NAMES:,} names at most.")
    return tidy


def check_purity(percent: float | None) -> float | None:
    if percent is not None and not 1 < percent <= 100:
        raise Refusal(f"A purity of {percent:g} is not a percentage above 1 and up to 100.")
    return percent


def structure_column(row: Row) -> str:
    """The first structure column that the row fills, or ''."""
    for column in STRUCTURE_COLUMNS:
        # `NA`, `-` and the like are no SMILES either, so they count as empty.
        if row.given(column.name) and not _is_empty_molfile(row.text(column.name)):
            return column.name
    return ""


def _is_empty_molfile(text: str) -> bool:
    return "\n  0  0" in text and "V2000" in text.partition("\n  0  0")[2].partition("\n")[0]


def substance_of(row: Row) -> Substance:
    if not (column := structure_column(row)):
        return without_structure()
    found = analyse(row.text(column))
    if (
        column == "smiles"
        and not re.search(r"[@/\\]", found.submitted)
        and re.search(r"/[bt][^/]*[-+]", row.text("inchi"))
    ):
        with suppress(Refusal):
            with_stereo = analyse(row.text("inchi"))
            skeletons = {one.parent.keys.inchikey[: identifiers.SKELETON] for one in (found, with_stereo)}
            return with_stereo if len(skeletons) == 1 and with_stereo.form == found.form else found
    return found


def parent_drawn_in(row: Row) -> Parent | None:
    """From a structure column, or from the column `compound` if that holds a structure."""
    if structure_column(row):
        return substance_of(row).parent
    with suppress(Refusal):
        return analyse(row.given("compound")).parent
    return None


def from_row(row: Row) -> Submission:
    """Only the structure can cost the row. A side field that cannot be used is kept as it is, with a remark."""
    substance = substance_of(row)
    extra = {
        key.removeprefix(EXTRA_PREFIX): cell for key, cell in row.extra().items() if key not in (*DERIVED, SIMILARITY)
    }
    remarks = [substance.remark]

    def keep(column: str) -> None:
        extra[row.layout.matches[column].heading] = row.text(column)

    def side_field(column: str, read: Callable[[Row], tuple[Value, str]]) -> Value | None:
        try:
            value, remark = read(row) if row.given(column) else (None, "")
        except Refusal as refusal:
            value, remark = None, f"{refusal} It is kept, but not used." if str(refusal) else ""
            keep(column)
        remarks.append(remark)
        return value

    names, remark = _names(row)
    if row.given("title") and " ".join(row.text("title").split()) not in names:
        keep("title")
    for column in ("smiles", "inchi"):
        if row.given(column) and row.text(column) != substance.submitted:
            keep(column)
    cas, purity = side_field("cas", _cas), side_field("purity", _purity)
    code = identifiers.CODE.fullmatch(row.text("compound"))
    has_batch_name = "batch_name" in row.layout.matches and len(row.text("batch_name")) <= identifiers.LONGEST_NAME
    return Submission(
        *(substance, names, cas or "", row.given("supplier"), row.given("supplier_code"), row.given("lot"), purity),
        extra=extra,
        remarks=tuple(filter(None, [*remarks, remark])),
        batch_name=" ".join(row.text("batch_name").split()) if has_batch_name else None,
        row_key=_key(row, substance),
        compound_id=int(code[1]) if code else 0,
        has_no_structure=row.text("without_structure").lower() in ("yes", "y", "x", "true", "1"),
    )


def by_number(rows: Iterable[Row]) -> dict[int, Submission | Refusal]:
    return {row.number: attempted(from_row, row) for row in rows}


def _key(row: Row, substance: Substance) -> str:
    """The same whichever columns are chosen. A structure by itself has none, since any file may bring it."""
    filled = sorted(f"{heading}\0{cell}" for heading, cell in row.cells.items() if cell)
    return (
        hashlib.blake2b("\0".join([substance.submitted, *filled]).encode(), digest_size=16).hexdigest()
        if filled[1:] and substance.smiles
        else ""
    )


def _names(row: Row) -> tuple[tuple[str, ...], str]:
    compound = "" if identifiers.CODE.fullmatch(row.text("compound")) else row.given("compound")
    synonyms = row.given("synonyms")
    listed = synonyms.split("\n" if "\n" in synonyms else "|" if "|" in synonyms else ";") if synonyms else []
    given = [name for name in (row.given("name"), compound, row.given("iupac"), *listed) if name]
    # A title that is a number is a database's id.
    given = given or [title for title in [row.given("title")] if not title.isdecimal()]
    usable = [name for name in given if len(name) <= identifiers.LONGEST_NAME][: identifiers.MOST_NAMES]
    limits = f"{identifiers.MOST_NAMES:,} names of {identifiers.LONGEST_NAME:,} characters"
    return tidy_names(usable), "" if usable == given else f"Some names are left out: the limit is {limits}."


def _cas(row: Row) -> tuple[str, str]:
    text = row.text("cas")
    if not text.strip("0-"):  # such as 00-00-0, by which suppliers say that there is none
        return "", ""
    try:
        return identifiers.cas_number(text), ""
    except Refusal:
        if recovered := identifiers.cas_number_from_date(text):
            return recovered, f"The CAS number was saved as the date {text}, and is taken to be {recovered}."
        raise


def _purity(row: Row) -> tuple[float | None, str]:
    try:
        value, unit = row.measure(row.layout.matches["purity"])
    except Refusal:
        raise Refusal from None  # nothing is wrong with "≥ 98 %", "95+" or "technical"
    if value == 0:
        return None, "A purity of 0 is taken as none given."
    if 0 < value <= 1 and not unit:
        return round(100 * value, 8), f"The purity of {value:g} is taken to be {100 * value:g} %."
    return check_purity(value), ""
