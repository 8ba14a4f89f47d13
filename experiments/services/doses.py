"""A concentration as a file gives it: in moles, or by mass, which needs the bottle's formula weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import Refusal
from core.tables.columns import Column, Unit, units
from core.tables.rows import Row
from registry.models import Batch

# The first digits of the amounts that people choose.
ROUND_DIGITS = {1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7.5, 8}


def _look_like_doses(numbers: Sequence[float]) -> bool:
    doses = {number for number in numbers if number}
    if not doses or min(doses) < 0:
        return False
    digits = [float(f"{dose:e}".partition("e")[0]) for dose in doses]
    if max(doses) < 1:
        return max(doses) <= 0.1 or all(round(one, 1) == one for one in digits)
    are_counts = max(doses) < 10 and all(dose.is_integer() for dose in doses)
    return not are_counts and ROUND_DIGITS.issuperset(digits)


def _are_too_high_for_molar(numbers: Sequence[float]) -> bool:
    return max(numbers) >= 1


def _per_litre(amount: str) -> str:
    return f"{amount}/L|{amount} L-1|{amount}/dm3|{amount} dm-3|{amount} per L|{amount}/litre|{amount}/liter"


CONCENTRATION = Column(
    "concentration",
    ("conc", "operating concentration", "inhibitor concentration", "c"),
    units(
        (f"M|{_per_litre('mol')}|molar", 1),
        (f"mM|{_per_litre('mmol')}|millimolar|mol/m3", 1e-3),
        (f"µM|{_per_litre('µmol')}|micromolar", 1e-6),
        (f"nM|{_per_litre('nmol')}", 1e-9),
        Unit(f"{_per_litre('g')}|mg/mL|mg mL-1", by_mass=True),
        Unit(f"{_per_litre('mg')}|µg/mL|µg mL-1", 1e-3, by_mass=True),
        Unit("ppm", 1e-3, by_mass=True),
        Unit(f"{_per_litre('µg')}|ppb", 1e-6, by_mass=True),
        Unit("% w/v", 10, by_mass=True),
    ),
    named_by=r"conc|concn|concentr\w*|konz\w*|molarity|dos(e|age|ing|is)",
    company=r"inh|inhib\w*|additive|compound|modulator|operating|test(ed)?|nominal|applied",
    hinted_by=r"\w*conc\w*|\w*konz\w*|molar\w*|molal\w*|amount|content|level|loading|strength|menge|gehalt|quantity|qty"
    r"|cinh\w*|ci|c0|pp[mb]",
    looks_like=_look_like_doses,
    needs_unit=_are_too_high_for_molar,
    asks_among_several=True,
)
COLUMNS = (CONCENTRATION, Column("grams_per_litre"))
NACL_G_PER_MOL = 58.44
SALT = Column(
    "salt_concentration",
    (
        "salt conc",
        "salt concentrat",
        "nacl",
        "nacl conc",
        "nacl concentration",
        "concentration nacl",
        "c nacl",
        "chloride",
    ),
    {name: unit for name, unit in CONCENTRATION.units.items() if not unit.by_mass}
    | dict(units(("g/L", 1 / NACL_G_PER_MOL), ("wt%|%|% w/v|% w/w", 10 / NACL_G_PER_MOL))),
    hinted_by=r"nacl|chloride|salinity|salt",
    needs_unit=_are_too_high_for_molar,
)
# As in a logger's heading `Glycine 10 mM`.
IN_A_LABEL = re.compile(r"[\s_(\[,]+(\d+(?:[.,]\d+)?[\s_]*(?:[mµμun]?M|ppm|[mµu]?(?:g|mol)/[Ll]))(?![A-Za-z])[)\]]?")


@dataclass(frozen=True)
class GramsPerLitre:
    value: float


Dose = float | GramsPerLitre


def given_in(row: Row) -> Dose | None:
    if not row.given("concentration"):
        grams = row.quantity("grams_per_litre")
        return None if grams is None else GramsPerLitre(grams)
    value, unit = row.measure(row.layout.matches["concentration"])
    return GramsPerLitre(value) if value and unit and unit.by_mass else value


def amount(dose: Dose | None, batch: Batch | None) -> dict[str, float | None]:
    """The fields of a `Dosed`. Only a substance without a structure stays in g/L."""
    if isinstance(dose, GramsPerLitre) and batch and not batch.smiles:
        return {"concentration_M": None, "grams_per_litre": dose.value}
    return {"concentration_M": molar(dose, batch.grams_per_mole if batch else None), "grams_per_litre": None}


def molar(dose: Dose | None, weight: float | None) -> float | None:
    """`weight` is in grams per mole of parent."""
    if not isinstance(dose, GramsPerLitre):
        return dose
    if weight is None:
        raise Refusal("A concentration by mass needs the formula weight of a batch in this form: give its structure.")
    return float(f"{dose.value / weight:.6g}")


def in_words(dose: Dose, weight: float | None) -> str:
    return f"{dose.value:g} g/L" if isinstance(dose, GramsPerLitre) and not weight else f"{molar(dose, weight):g} M"
