"""Solvents and their mixtures with water, as people write them."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache

from core.errors import Refusal
from core.folders import FIXTURES
from core.tables.columns import plain, words

# The tutorial's descriptors. n is the refractive index and ε the relative permittivity.
SCALES = {
    "polarizability1": "(n² − 1) / (n² + 2)",
    "polarizability2": "(n² − 1) / (2n² + 1)",
    "permittivity1": "(ε − 1) / (ε + 2)",
    "permittivity2": "(ε − 1) / ε",
    "permittivity3": "(ε − 1) / (2ε + 1)",
    "permittivity4": "(ε − 1) / (ε + 1)",
    "perm_polar": "(n² − 1)(ε − 1) / (2n² + 1)(2ε + 1)",
    "kt_alpha": "Kamlet–Taft α",
    "kt_beta": "Kamlet–Taft β",
    "kt_pi": "Kamlet–Taft π*",
    "spp": "Catalán SPP",
    "sb": "Catalán SB",
    "sa": "Catalán SA",
}
WATER = "water"
LONGEST_TEXT = 300
# How far two statements of one mixture's mole fraction may differ.
TOLERANCE = 0.015


class Basis(StrEnum):
    MOLES = "moles"
    VOLUME = "volume"
    MASS = "mass"


_BASES = {
    Basis.VOLUME: r"v\s*[/:]\s*v|vol\.?\s*/\s*vol|(?:by\s+)?vol(?:ume)?(?:\s+(?:fraction|ratio))?",
    Basis.MASS: r"w\s*[/:]\s*w|m\s*/\s*m|wt\.?\s*/\s*wt|(?:by\s+)?(?:wt|weight|mass)(?:\s+(?:fraction|ratio))?",
    Basis.MOLES: r"mol\s*/\s*mol|n\s*/\s*n|(?:by\s+)?mol(?:es?|ar)?(?:\s+(?:fraction|ratio))?",
}
_NUMBER = r"(?<![\w.])(\d+(?:[.,]\d+)?)"
_PERCENT = re.compile(rf"{_NUMBER}[\s-]*%")
_RATIO = re.compile(rf"{_NUMBER}\s*[:/+–-]\s*(\d+(?:[.,]\d+)?)(?![\w-]|[.,]\d)(?:\s*%)?")
_FILLERS = {"in", "and", "with", "mixture", "aq", "aqueous"}


@dataclass(frozen=True)
class Liquid:
    name: str
    weight: float | None
    density: float | None
    scales: tuple[float, ...]


@dataclass(frozen=True)
class Share:
    """The organic solvent's, from 0 to 1."""

    value: float
    basis: Basis = Basis.MOLES


@dataclass(frozen=True)
class Medium:
    """`fraction` is the solvent's mole fraction in water. As in the tutorial, it is 1 for any pure solvent."""

    solvent: Liquid
    fraction: float = 1.0
    remark: str = field(default="", compare=False)


@cache
def standard() -> dict[Liquid, list[str]]:
    """The solvents that Eudio comes with, each with its synonyms."""
    found = {}
    for row in csv.DictReader((FIXTURES / "solvents.csv").read_text("utf-8").splitlines()):
        scales = tuple(float(row[name]) for name in SCALES)
        liquid = Liquid(row["name"], float(row["weight"]), float(row["density"]), scales)
        found[liquid] = row["synonyms"].split(" | ") if row["synonyms"] else []
    return found


def describe(solvent: str, fraction: float, digits: int = 3) -> str:
    """The medium in words that `Directory.read` takes back."""
    return solvent if fraction == 1 else f"{100 * fraction:.{digits}g} mol% {solvent} in water"


@dataclass(frozen=True)
class Directory:
    # By each name and synonym, in the form that `plain` gives it.
    known: Mapping[str, Liquid]

    @property
    def water(self) -> Liquid:
        return self.named(WATER)

    def named(self, name: str) -> Liquid:
        if found := self.known.get(plain(name)):
            return found
        raise Refusal(f"The solvent '{name}' is unknown: add it, or this name for it, under Solvents.")

    def read(self, text: str, share: Share | None = None) -> Medium:
        """A solvent or a mixture. `share` is what another column says of its composition."""
        if len(text) > LONGEST_TEXT:
            raise Refusal(f"The solvent's name has more than {LONGEST_TEXT} characters.")
        if plain(text) in self.known:
            return self._mixed(self.named(text), share or Share(1))
        basis, rest = _without_basis(text)
        first, *second = self._named_in(text, _PERCENT.sub(" ", _RATIO.sub(" ", rest)))
        if second and (first == self.water) == (second[0] == self.water):
            raise Refusal(f"'{text}' is not one organic solvent with water, and no other mixture is understood.")
        organic = second[0] if second and first == self.water else first
        of_first = self._share_of_first(text, rest, [first, *second])
        if of_first is None:
            if share is None:
                raise Refusal(f"'{text}' does not say how much {organic.name} it holds.")
            return self._mixed(organic, Share(share.value, basis or share.basis))
        found = self._mixed(organic, Share(of_first if organic == first else 1 - of_first, basis or Basis.VOLUME))
        if share and abs(self._mixed(organic, share).fraction - found.fraction) > TOLERANCE:
            raise Refusal(f"'{text}' is a mole fraction of {found.fraction:g}, but the row's fraction says otherwise.")
        assumed = not basis and not share and found.fraction < 1
        return Medium(found.solvent, found.fraction, (f"'{text}' is taken to be by volume." if assumed else ""))

    def _named_in(self, text: str, names: str) -> list[Liquid]:
        parts = [word for word in words(names) if word not in _FILLERS]
        if whole := self.known.get("".join(parts)):
            return [whole]
        for cut in range(1, len(parts)):
            one, other = (self.known.get("".join(side)) for side in (parts[:cut], parts[cut:]))
            if one and other:
                return [one, other]
        pieces = [piece.strip(" ()[],") for piece in re.split(r"[:/+]| in ", names)]
        found = [self.named(piece) for piece in pieces if any(map(str.isalpha, piece))]
        raise Refusal(f"'{text}' {'mixes more than two solvents' if found[2:] else 'is not a solvent or a mixture'}.")

    def _share_of_first(self, text: str, rest: str, named: list[Liquid]) -> float | None:
        ratios = _RATIO.findall(rest)
        percents = list(_PERCENT.finditer(_RATIO.sub(" ", rest)))
        stated = [*(found[1] for found in percents), *(part for ratio in ratios for part in ratio)]
        numbers = [float(number.replace(",", ".")) for number in stated]
        if not numbers:
            return None
        is_pair = len(numbers) == len(named) == 2 and sum(numbers) > 0
        if is_pair and (ratios or abs(sum(numbers) - 100) < 0.5):
            return numbers[0] / sum(numbers)
        if len(numbers) == 1 and numbers[0] <= 100:
            before, after = rest[: percents[0].start()], rest[percents[0].end() :]
            if len(named) == 2 and plain(before) and re.match(r"\s*(?!in\b|and\b)\w", after):
                return 1 - numbers[0] / 100
            # After both names, it means the organic solvent only if that is the first.
            if named[0] != self.water or plain(after):
                return numbers[0] / 100
        raise Refusal(f"The proportions of '{text}' are not clear: write them as in 'ethanol:water (80:20 v/v)'.")

    def _mixed(self, solvent: Liquid, share: Share) -> Medium:
        """x = n / (n + n(water)), with n = φ · ρ / M for volumes before mixing, and w / M for masses."""
        if not 0 <= share.value <= 1:
            raise Refusal(f"The solvent's fraction must be from 0 to 1, not {share.value:g}.")
        if share.value == 1:
            return Medium(solvent)
        if solvent == self.water:
            raise Refusal("Water has a fraction below 1, but the solvent that is mixed with it is not named.")
        own, other = _moles(solvent, share.basis) * share.value, _moles(self.water, share.basis) * (1 - share.value)
        fraction = round(own / (own + other), 6)
        return Medium(solvent, fraction) if fraction else Medium(self.water)


def _without_basis(text: str) -> tuple[Basis | None, str]:
    stated = []
    for basis, pattern in _BASES.items():
        text, count = re.subn(rf"(?i)(?<![a-z])(?:{pattern})(?![a-z])\.?", " ", text)
        stated += [basis] if count else []
    if len(stated) > 1:
        raise Refusal(f"The solvent's proportions are given both by {stated[0]} and by {stated[1]}.")
    return next(iter(stated), None), text


def _moles(liquid: Liquid, basis: Basis) -> float:
    """The moles of the liquid in one mole, millilitre or gram."""
    if basis == Basis.MOLES:
        return 1
    grams = liquid.density if basis == Basis.VOLUME else 1
    if not grams or not liquid.weight:
        raise Refusal(f"A fraction by {basis} needs the density and weight of {liquid.name}: add them under Solvents.")
    return grams / liquid.weight
