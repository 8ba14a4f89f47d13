"""Where the grams for a candidate's flasks come from, and what they cost."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet

from experiments.models import Protocol, Run, RunComponent
from experiments.services import bench_sheet
from registry.models import Batch, Catalogue
from registry.services import prices
from registry.services.prices import Pack

# A bottle is taken to be on the shelf if it has a lot number, or if a flask has been filled from it.
ON_SHELF = (
    ~Q(lot="")
    | Exists(Run.objects.filter(batch=OuterRef("id")))
    | Exists(RunComponent.objects.filter(batch=OuterRef("id")))
)


@dataclass(frozen=True)
class Supply:
    batch: Batch
    # For all replicates.
    grams: float
    on_shelf: bool
    # The cheapest way to buy that much, if any pack's price and size are known.
    pack: Pack | None

    @property
    def cost(self) -> float | None:
        return 0 if self.on_shelf else round(self.pack.cost(self.grams), 2) if self.pack else None

    @property
    def order(self) -> str:
        if self.on_shelf or not self.pack:
            return "on the shelf" if self.on_shelf else ""
        return (
            f"{self.grams:.3g} g" if self.pack.is_loose else f"{self.pack.needed(self.grams)} × {self.pack.grams:g} g"
        )


def marked(batches: QuerySet[Batch]) -> QuerySet[Batch]:
    return batches.annotate(on_shelf=ON_SHELF).order_by("id")


def of_batch(batch: Batch, molar: float, protocol: Protocol) -> Supply:
    """The batch has come through `marked`."""
    grams = protocol.replicates * bench_sheet.mass_g(Run(concentration_M=molar), batch, protocol.volume_ml)
    pack = min(prices.packs(batch.extra), key=lambda one: one.cost(grams), default=None)
    return Supply(batch, grams, vars(batch)["on_shelf"], pack)


def choices(compounds: Iterable[int] | QuerySet, catalogue: Catalogue | None) -> dict[int, list[Batch]]:
    """By compound: its bottles on the shelf and in the catalogue, or all of them if it has none of those."""
    listed = Batch.objects.filter(id=OuterRef("id"), catalogue_entries__catalogue=catalogue.id if catalogue else 0)
    batches = marked(Batch.objects.filter(compound__in=compounds)).annotate(listed=Exists(listed)).defer("submitted")
    found: defaultdict[int, list[Any]] = defaultdict(list)
    for batch in batches:
        found[batch.compound_id].append(batch)
    return {key: [one for one in own if one.listed or one.on_shelf] or own for key, own in found.items()}


def best(batches: Sequence[Batch], molar: float, protocol: Protocol) -> Supply | None:
    """One on the shelf, or else the cheapest for the grams needed, or else that with the lowest price."""
    return min(
        (of_batch(batch, molar, protocol) for batch in batches),
        key=lambda one: (np.inf if one.cost is None else one.cost, prices.price(one.batch.extra)),
        default=None,
    )
