"""The conditions of a measurement, and when two of them count as the same."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from math import isclose
from statistics import fmean
from typing import Any, Self, TypeVar

Item = TypeVar("Item")

# A set value is never met exactly. Steps of half a pH unit, or of 5 K, are another condition.
SAME_PH, SAME_KELVIN, SAME_SHARE = 0.4, 4.5, 0.05
ROOM_C = 22.0


@dataclass(frozen=True)
class Conditions:
    """None is a value that nobody gave."""

    ph: float | None = None
    temperature_c: float | None = None
    time_h: float | None = None
    salt_M: float | None = None

    @classmethod
    def of(cls, row: Any) -> Self:
        return cls(row.ph, row.temperature_c, row.time_h, row.salt_M)

    @classmethod
    def mean(cls, several: Sequence["Conditions"]) -> Self:
        """Of the values that were recorded."""
        recorded = (
            [value for value in column if value is not None] for column in zip(*map(astuple, several), strict=True)
        )
        return cls(*(float(f"{fmean(values):.3g}") if values else None for values in recorded))

    @property
    def given(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def within(self, usual: "Conditions") -> "Conditions":
        """These, with the usual values where none is given."""
        return replace(usual, **self.given)

    def differences(self, other: "Conditions") -> list[str]:
        """The names of the values that both give, and that are not the same."""
        ours, theirs = self.given, other.given
        return [name for name in ours if name in theirs and not _is_same(name, ours[name], theirs[name])]

    def only(self, names: Iterable[str]) -> "Conditions":
        return Conditions(**{name: getattr(self, name) for name in names})

    def __str__(self) -> str:
        forms = {"ph": "pH {:g}", "temperature_c": "{:g} °C", "time_h": "{:g} h", "salt_M": "{:g} M salt"}
        return ", ".join(forms[name].format(value) for name, value in self.given.items())


def _is_same(name: str, one: float, other: float) -> bool:
    if name in ("ph", "temperature_c"):
        return abs(one - other) <= (SAME_PH if name == "ph" else SAME_KELVIN) + 1e-9
    return is_same_amount(one, other)


def is_same_amount(one: float, other: float) -> bool:
    return isclose(one, other, rel_tol=SAME_SHARE)


def _assumed(own: Conditions, usual: Conditions) -> Conditions:
    """A flask without a record stood under the usual conditions, in the room."""
    full = own.within(usual).within(Conditions(temperature_c=ROOM_C))
    return full if usual.ph is None or "ph" in full.differences(usual) else replace(full, ph=usual.ph)


def are_alike(one: Conditions, other: Conditions, usual: Conditions) -> bool:
    one, other = _assumed(one, usual), _assumed(other, usual)
    return one.given.keys() == other.given.keys() and not one.differences(other)


def grouped(items: Iterable[Item], conditions_of: Callable[[Item], Conditions], usual: Conditions) -> list[list[Item]]:
    """Each group's items are under the same conditions as its lowest, so that small steps cannot add up."""
    by_conditions: dict[Conditions, list[Item]] = {}
    for item in items:
        by_conditions.setdefault(_assumed(conditions_of(item), usual), []).append(item)
    groups: dict[Conditions, list[Item]] = {}
    for conditions in sorted(by_conditions, key=lambda one: sorted(one.given.items())):
        lowest = next((other for other in groups if are_alike(conditions, other, usual)), conditions)
        groups.setdefault(lowest, []).extend(by_conditions[conditions])
    return list(groups.values())
