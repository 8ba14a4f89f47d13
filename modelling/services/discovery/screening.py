"""Narrows a catalogue to the compounds that a selection may propose."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from core.errors import Refusal
from core.progress import Progress
from modelling.models import TrainedModel
from modelling.science.acquisition import water
from modelling.services.blind_tests import blindness, proposals
from modelling.services.discovery.catalogue_columns import CatalogueColumns, compounds_in
from registry.chemistry import parents, queries, structures
from registry.chemistry.identifiers import SKELETON
from registry.models import Compound
from registry.services.prices import price

SOLUBILITIES = {
    "doubtful": "Soluble or doubtful",
    "soluble": "Soluble only",
    "any": "Any",
}
_MARGINS = {"doubtful": water.DOUBT, "soluble": 0, "any": np.inf}


@dataclass(frozen=True)
class CatalogueFilters:
    solubility: str = "doubtful"
    keep_reactive: bool = False
    # Both are separated by spaces.
    elements: str = ""
    unwanted: str = ""
    min_weight: float | None = None
    max_weight: float | None = None
    max_price: float | None = None

    def __post_init__(self) -> None:
        structures.read_elements(self.elements)
        for text in self.unwanted.split():
            queries.from_smarts(text)


@dataclass(frozen=True)
class Screened:
    """Places among the catalogue's compounds, one for each skeleton, in an order that database ids do not affect."""

    places: np.ndarray
    notes: list[str]


def screen(offered: CatalogueColumns, model: TrainedModel, filters: CatalogueFilters, progress: Progress) -> Screened:
    left, removed = np.ones(len(offered.ids), bool), []
    for what, passes in _tests(offered, model, filters, progress):
        if count := int((left & ~passes).sum()):
            removed.append(f"{count:,} {what}")
        left &= passes
    by_skeleton: dict[str, int] = {}
    for place in sorted(np.flatnonzero(left).tolist(), key=lambda at: (offered.inchikeys[at], offered.structures[at])):
        by_skeleton.setdefault(offered.inchikeys[place][:SKELETON], place)
    if twins := int(left.sum()) - len(by_skeleton):
        removed.append(f"{twins:,} stereoisomers of others")
    note = f"{len(by_skeleton):,} of the {len(left):,} compounds in {offered.catalogue} can be proposed."
    note += f" Left out: {'; '.join(removed)}." if removed else ""
    if not by_skeleton:
        raise Refusal(note)
    return Screened(np.array(list(by_skeleton.values())), [note])


def _tests(
    offered: CatalogueColumns, model: TrainedModel, filters: CatalogueFilters, progress: Progress
) -> Iterator[tuple[str, np.ndarray]]:
    def among(compounds: QuerySet[Compound]) -> np.ndarray:
        return np.isin(offered.ids, list(compounds.values_list("id", flat=True)))

    compounds = compounds_in(offered.catalogue)
    molar, ph = model.assay.usual_concentration_m, proposals.usual_ph(model.assay)
    known = blindness.not_to_propose(model)
    untested = np.array([key[:SKELETON] not in known for key in offered.inchikeys], bool)
    yield "tested, pending, dropped or known to be insoluble", untested
    yield "that are several substances", ~np.array(list(map(parents.is_mixture, offered.structures)), bool)
    if filters.elements:
        yield (
            "with other elements",
            among(compounds.filter(elements__contained_by=["H", *structures.read_elements(filters.elements)])),
        )
    if filters.min_weight is not None:
        yield "too light", among(compounds.filter(weight__gte=filters.min_weight))
    if filters.max_weight is not None:
        yield "too heavy", among(compounds.filter(weight__lte=filters.max_weight))
    for text in filters.unwanted.split():
        (pattern,) = queries.from_smarts(text)
        yield f"with {text}", ~among(compounds.filter(structure__mol__matches=pattern))
    if filters.max_price is not None:
        entries = offered.catalogue.entries.values_list("compound", "batch__extra")
        prices = [(compound, price(extra)) for compound, extra in entries.iterator()]
        if not (priced := [compound for compound, cost in prices if cost < np.inf]):
            raise Refusal(f"{offered.catalogue} has no prices: its file needs a column headed 'price'.")
        yield "without a price that can be read", np.isin(offered.ids, priced)
        yield "too dear", np.isin(offered.ids, [compound for compound, cost in prices if cost <= filters.max_price])
    log_solubility, reactive = offered.in_water(ph, progress).T
    if not filters.keep_reactive:
        yield "that water destroys", reactive == 0
    soluble = log_solubility >= np.log10(molar) - _MARGINS[filters.solubility]
    yield f"unlikely to dissolve to {molar:g} M at pH {ph:g}", soluble
