"""A compound as someone hands it in, by form or as a row of a file."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from core.errors import Refusal
from core.tables.columns import Column
from core.tables.rows import Row
from registry.chemistry import identifiers
from registry.chemistry.substances import Substance, analyse

STRUCTURE_COLUMNS = (
    Column("molfile", ("molblock", "ctab")),
    Column("smiles", ("cxsmiles", "isomeric smiles", "structure", "canonical smiles", "smiles string", "smi")),
    Column("inchi", ("standard inchi", "std inchi")),
)
NAME = Column("name", ("compound name", "chemical name", "molecule name", "substance name", "sample name"))
COMPOUND = Column("compound", ("compound id", "inhibitor", "additive", "substance", "chemical", "molecule"))
IUPAC = Column("iupac", ("iupac name",))
CAS = Column("cas", ("cas number", "cas no", "cas nr", "cas rn"))
# An export adds these for the reader; they follow from the structure.
DERIVED = ("parent_smiles", "parent_formula", "parent_weight", "parent_inchikey", "batch_form", "batch_formula_weight")
SIMILARITY = "similarity_to_query"
COLUMNS = (
    *STRUCTURE_COLUMNS,
    NAME,
    COMPOUND,
    IUPAC,
    Column("synonyms", ("synonym", "other names")),
    Column("title"),
    CAS,
    Column("supplier", ("vendor", "manufacturer")),
    Column("supplier_code", ("catalogue number", "catalog number", "catalog no", "product number", "order number")),
    Column("lot", ("lot number", "lot no")),
    Column("purity", units={"%": 1, "percent": 1}, guarded=False),
)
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


def tidy_names(names: Iterable[str]) -> tuple[str, ...]:
    tidy = tuple(dict.fromkeys(" ".join(name.split()) for name in names if name.strip()))
    if any(len(name) > identifiers.LONGEST_NAME for name in tidy):
        raise Refusal(f"A name is longer than {identifiers.LONGEST_NAME:,} characters.")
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
        raise Refusal("The row has no structure.")
    return analyse(row.text(column))


def names_of(row: Row) -> tuple[str, ...]:
    compound = "" if identifiers.CODE.fullmatch(row.text("compound")) else row.given("compound")
    synonyms = row.given("synonyms")
    names = [row.given("name"), compound, row.given("iupac"), *synonyms.split("|" if "|" in synonyms else ";")]
    return tidy_names(names) or tidy_names([row.given("title")])


def from_row(row: Row) -> Submission:
    substance, names = substance_of(row), names_of(row)
    extra = {
        key.removeprefix(EXTRA_PREFIX): cell for key, cell in row.extra().items() if key not in (*DERIVED, SIMILARITY)
    }

    def keep(column: str) -> None:
        extra[row.layout.matches[column].heading] = row.text(column)

    if row.given("title") and " ".join(row.text("title").split()) not in names:
        keep("title")
    for column in ("smiles", "inchi"):
        if row.given(column) and row.text(column) != substance.submitted:
            keep(column)
    try:
        purity = row.quantity("purity")
    except Refusal:  # suppliers write "≥ 98 %", "95+" or "technical"
        purity = None
        keep("purity")
    cas = row.given("cas") and identifiers.cas_number(row.text("cas"))
    supplier, code, lot = (row.given(column) for column in ("supplier", "supplier_code", "lot"))
    return Submission(substance, names, cas, supplier, code, lot, check_purity(purity), extra)
