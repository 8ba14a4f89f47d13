"""A reaction with its conditions in a row of a file, for importing and for predicting alike."""

from dataclasses import dataclass

from core.errors import Refusal
from core.tables.columns import Column, Unit, units
from core.tables.rows import Row
from experiments.models.reactions import REACTION_RANGES
from registry.chemistry.reactions.files import REACTION
from registry.chemistry.solvents import Basis, Directory, Medium, Share

ZERO_CELSIUS = 273.15
# Without a unit, a temperature up to the first is in °C, and one from the second on in K.
HOTTEST_BARE_C, COLDEST_BARE_K = 150, 200
_PERCENT = units(("parts of 1", 1), ("%|percent", 0.01))

TEMPERATURE = Column(
    "temperature",
    ("temp", "t"),
    units(
        ("K|kelvin", 1),
        Unit("°C|degC|celsius|degrees C", 1, ZERO_CELSIUS),
        Unit("°F|degF", 5 / 9, ZERO_CELSIUS - 160 / 9),
    ),
    company=r"reaction|rxn",
    hinted_by=r"temp|temperatur\w*",
)
# The tutorial's files have additive.1 and amount.1, which is a mole fraction.
SHARES = {
    Basis.MOLES: Column(
        "fraction",
        ("mole fraction", "mol fraction", "molar fraction", "solvent fraction", "amount.1", "amount", "mol"),
        units(("mol/mol", 1), ("%|percent|mol%", 0.01)),
        hinted_by=r"fraction|composition|share|xorg|x1",
    ),
    Basis.VOLUME: Column("volume fraction", ("vol fraction", "fraction v/v", "fraction vol", "vol", "v/v"), _PERCENT),
    Basis.MASS: Column("mass fraction", ("weight fraction", "fraction w/w", "fraction wt", "wt", "w/w"), _PERCENT),
}
COLUMNS = (
    REACTION,
    Column(
        "solvent",
        ("additive.1", "solvent.1", "medium"),
        company=r"name|reaction|rxn",
        hinted_by=r"solv\w*|l(ö|oe)s\w+mittel",
    ),
    TEMPERATURE,
    *reversed(SHARES.values()),
    Column("cosolvent", ("additive.2", "solvent.2"), hinted_by=r"cosolvents?"),
    Column("cosolvent fraction", ("amount.2",), _PERCENT),
)


@dataclass(frozen=True)
class ReactionConditions:
    medium: Medium
    temperature_k: float
    remark: str = ""


def reaction_in(row: Row) -> str:
    if text := row.given("reaction"):
        return text
    raise Refusal("The row has no reaction.")


def conditions_in(
    row: Row, known: Directory, solvent: str = "", temperature_k: float | None = None
) -> ReactionConditions:
    """The last two stand in where the row says nothing."""
    medium, remark = _medium(row, known, solvent), ""
    if row.given("temperature"):
        temperature_k, remark = _temperature(row)
    if temperature_k is None:
        raise Refusal("The row has no temperature.")
    REACTION_RANGES["temperature_K"].check(temperature_k)
    return ReactionConditions(medium, temperature_k, f"{medium.remark} {remark}".strip())


def _temperature(row: Row) -> tuple[float, str]:
    found = row.layout.matches["temperature"]
    value, unit = row.measure(found)
    if unit:
        return round(value, 6), ""
    if value <= HOTTEST_BARE_C:
        return round(value + ZERO_CELSIUS, 6), f"The temperature of {value:g} is taken to be in °C."
    if value < COLDEST_BARE_K:
        raise Refusal(f"{found.heading}: {value:g} could be in K or in °C; write the unit in the heading or the cell.")
    return value, ""


def _medium(row: Row, known: Directory, default: str) -> Medium:
    if not (text := row.given("solvent") or default):
        raise Refusal("The row has no solvent.")
    stated = ((row.quantity(column.name), basis) for basis, column in SHARES.items())
    share = next((Share(value, basis) for value, basis in stated if value is not None), None)
    rest = row.quantity("cosolvent fraction")
    if share and rest and abs(share.value + rest - 1) > 0.02:
        raise Refusal(f"The fractions {share.value:g} and {rest:g} do not add up to 1.")
    if rest and not share:
        share = Share(1 - rest)
    if not (second := row.given("cosolvent")) or (share and share.value == 1):
        return known.read(text, share)
    if share and known.named(text) == known.water:
        share = Share(1 - share.value, share.basis)
    return known.read(f"{text} / {second}", share)
