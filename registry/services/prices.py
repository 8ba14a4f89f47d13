"""What a catalogue asks for its batches, as its file's other columns say. Currencies are not converted."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import ceil

import numpy as np

from core.errors import Refusal
from core.tables import values

_PRICE_HEADING = re.compile(r"price|preis|prix|cost", re.IGNORECASE)
_SIZE_HEADING = re.compile(r"pack|size|quantity|qty|amount|menge|gebinde|inhalt|content", re.IGNORECASE)
_UNIT_HEADING = re.compile(r"unit|uom|einheit", re.IGNORECASE)
_CURRENCY = re.compile(r"^\s*(?:[A-Z]{0,2}[$€£¥]|[A-Z]{3})\s*")
_GRAMS = {"µg": 1e-6, "ug": 1e-6, "mg": 1e-3, "g": 1.0, "gr": 1.0, "gram": 1.0, "grams": 1.0, "kg": 1e3}
# Such as `5 g`, `4 x 25g`, or the `g` of `pack_size_g` and of `EUR/g`.
_MASS = re.compile(rf"(?i)(?:(\d+)\s*[x×]\s*)?(\d*[.,]?\d+)?[\s_]*(?<![a-z])({'|'.join(_GRAMS)})(?![a-z/])")


@dataclass(frozen=True)
class Pack:
    price: float
    grams: float
    # Whether any amount is sold at this rate.
    is_loose: bool = False

    def needed(self, grams: float) -> float:
        return grams / self.grams if self.is_loose else ceil(grams / self.grams - 1e-9)

    def cost(self, grams: float) -> float:
        return self.needed(grams) * self.price


def price_text(extra: Mapping[str, str]) -> str:
    return next((cell for heading, cell in sorted(extra.items()) if _PRICE_HEADING.search(heading)), "")


def without_currency(text: str) -> str:
    return _CURRENCY.sub("", text)


def _number(text: str) -> float:
    with suppress(Refusal):
        return values.number(without_currency(text))[0]
    return np.inf


def price(extra: Mapping[str, str]) -> float:
    """In whatever unit the catalogue quotes; infinite where it has none that can be read."""
    return _number(price_text(extra))


def _grams(found: re.Match[str]) -> float:
    return int(found[1] or 1) * _number(found[2] or "1") * _GRAMS[found[3].lower()]


def _pack_size(extra: Mapping[str, str]) -> float | None:
    """The unit stands in the cell, in the heading, or in a column of its own."""
    units = [cell for heading, cell in extra.items() if _UNIT_HEADING.search(heading)]
    for heading, cell in sorted(extra.items()):
        if _SIZE_HEADING.search(heading) and not _PRICE_HEADING.search(heading):
            in_heading = [found[3] for found in _MASS.finditer(heading)]
            for unit in ("", *in_heading, *units):
                if (found := _MASS.fullmatch(f"{cell} {unit}".strip())) and found[2]:
                    return _grams(found)
    return None


def packs(extra: Mapping[str, str]) -> Iterator[Pack]:
    """One for each price whose amount is known: from its own cell or heading, or from a column of pack sizes."""
    for heading, cell in extra.items():
        if _PRICE_HEADING.search(heading):
            amount, *per = re.split(r"/| per | for ", cell, maxsplit=1)
            own = _MASS.search("".join(per)) or _MASS.search(heading)
            grams, cost = _grams(own) if own else _pack_size(extra), _number(amount)
            if grams and 0 < grams < np.inf and 0 < cost < np.inf:
                yield Pack(cost, grams, is_loose=bool(own and not own[2]))
