"""What a catalogue asks for its batches."""

import re
from contextlib import suppress

import numpy as np

from core.errors import Refusal
from core.tables import values
from registry.models import Batch, Catalogue, Compound

_PRICE_HEADING = re.compile(r"price|preis|prix|cost", re.IGNORECASE)
_CURRENCY = re.compile(r"^\s*(?:[A-Z]{0,2}[$€£¥]|[A-Z]{3})\s*")


def price_text(extra: dict[str, str]) -> str:
    return next((cell for heading, cell in sorted(extra.items()) if _PRICE_HEADING.search(heading)), "")


def price(extra: dict[str, str]) -> float:
    """In whatever unit the catalogue quotes; infinite where it has none that can be read."""
    with suppress(Refusal):
        return values.number(_CURRENCY.sub("", price_text(extra)))[0]
    return np.inf


def cheapest_batch(compound: Compound, catalogue: Catalogue | None) -> Batch | None:
    batches = compound.batches.order_by("id")
    offered = list(batches.filter(catalogue_entries__catalogue=catalogue)) if catalogue else []
    return min(offered or batches, key=lambda batch: price(batch.extra), default=None)
