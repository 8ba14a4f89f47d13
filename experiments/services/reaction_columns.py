"""A reaction with its conditions in a row of a file, for importing and for predicting alike."""

from dataclasses import dataclass

from core.errors import Refusal
from core.tables import values
from core.tables.columns import Column, words
from core.tables.rows import Row
from experiments.models.reactions import REACTION_RANGES
from registry.chemistry.reactions.files import REACTION
from registry.chemistry.solvents import Basis, Directory, Medium, Share

ZERO_CELSIUS = 273.15
# Without a unit, a temperature up to the first is in °C, and one from the second on in K.
HOTTEST_BARE_C, COLDEST_BARE_K = 150, 200
_CELSIUS = ("°C", "ºC", "degC", "celsius", "degrees C")
_PERCENT = {"%": 0.01, "percent": 0.01}

TEMPERATURE = Column("temperature", ("temp", "t"), dict.fromkeys(("K", "kelvin", *_CELSIUS), 1.0))
# The tutorial's files have additive.1 and amount.1, which is a mole fraction.
SHARES = {
    Basis.MOLES: Column(
        "fraction",
        ("mole fraction", "mol fraction", "molar fraction", "solvent fraction", "amount.1", "amount", "mol"),
        _PERCENT | {"mol%": 0.01, "mol/mol": 1.0},
    ),
    Basis.VOLUME: Column("volume fraction", ("vol fraction", "fraction v/v", "fraction vol", "vol", "v/v"), _PERCENT),
    Basis.MASS: Column("mass fraction", ("weight fraction", "fraction w/w", "fraction wt", "wt", "w/w"), _PERCENT),
}
COLUMNS = (
    REACTION,
    Column("solvent", ("additive.1", "solvent.1", "medium")),
    TEMPERATURE,
    *reversed(SHARES.values()),
    Column("cosolvent", ("additive.2", "solvent.2")),
    Column("cosolvent fraction", ("amount.2",), _PERCENT),
)


@dataclass(frozen=True)
class Conditions:
    medium: Medium
    temperature_k: float
    remark: str = ""


def reaction_in(row: Row) -> str:
    if text := row.given("reaction"):
        return text
    raise Refusal("The row has no reaction.")


def conditions_in(row: Row, known: Directory, solvent: str = "", temperature_k: float | None = None) -> Conditions:
    """The last two stand in where the row says nothing."""
    medium, remark = _medium(row, known, solvent), ""
    if row.given("temperature"):
        temperature_k, remark = _temperature(row)
    if temperature_k is None:
        raise Refusal("The row has no temperature.")
    REACTION_RANGES["temperature_K"].check(temperature_k)
    return Conditions(medium, temperature_k, f"{medium.remark} {remark}".strip())


def _temperature(row: Row) -> tuple[float, str]:
    found = row.layout.matches["temperature"]
    value = row.read_quantity(found)
    in_cell = values.number(row.text("temperature"), row.layout.decimal_marks.get(found.heading, ""))[1]
    named = TEMPERATURE.split(found.heading)
    unit = in_cell or (named[1] if named else "") or "".join(words(found.heading)[-1:])
    if TEMPERATURE.factor(unit):
        return value if unit.casefold().startswith("k") else round(value + ZERO_CELSIUS, 6), ""
    if unit == "f":
        raise Refusal(f"{found.heading}: give the temperature in K or °C.")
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
