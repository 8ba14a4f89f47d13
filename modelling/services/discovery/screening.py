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
from registry.chemistry import hazards, parents, queries, structures
from registry.chemistry.identifiers import SKELETON
from registry.models import Compound
from registry.services import safety
from registry.services.prices import price

SOLUBILITIES = {
    "doubtful": "Soluble or doubtful",
    "soluble": "Soluble only",
    "any": "Any",
}
_MARGINS = {"doubtful": water.DOUBT, "soluble": 0, "any": np.inf}
USUALLY_AVOIDED = " ".join(hazards.CLASSES)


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
    avoid_hazards: str = USUALLY_AVOIDED

    def __post_init__(self) -> None:
        hazards.read_avoided(self.avoid_hazards)
        structures.read_elements(self.elements)
        for text in self.unwanted.split():
            queries.from_smarts(text)


@dataclass(frozen=True)
class Screened:
    """Places among the catalogue's compounds, one for each skeleton, in an order that database ids do not affect."""

    places: np.ndarray
    # For each of them: the highest concentration that the filter on solubility lets it have.
    most_molar: np.ndarray
    notes: list[str]


def screen(
    offered: CatalogueColumns, model: TrainedModel, filters: CatalogueFilters, dilution: float, progress: Progress
) -> Screened:
    """A compound must dissolve to this share of the usual concentration."""
    left, removed = np.ones(len(offered.ids), bool), []
    molar, ph = float(f"{model.assay.usual_concentration_m * dilution:.6g}"), proposals.usual_ph(model.assay)
    log_solubility, reactive, explosive = offered.in_water(ph, progress).T
    most_molar = 10.0 ** (log_solubility.astype(float) + _MARGINS[filters.solubility])
    for what, passes in (
        *_hazard_tests(offered, filters, explosive > 0),
        *_tests(offered, model, filters),
        ("that water destroys", (reactive == 0) | filters.keep_reactive),
        (f"unlikely to dissolve to {molar:g} M at pH {ph:g}", most_molar >= molar),
    ):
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
    places = np.array(list(by_skeleton.values()))
    return Screened(places, most_molar[places], [note])


def _hazard_tests(
    offered: CatalogueColumns, filters: CatalogueFilters, explosive: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    avoided = hazards.read_avoided(filters.avoid_hazards or USUALLY_AVOIDED)
    stated = safety.stated_for(compounds_in(offered.catalogue))
    for name in avoided:
        yield f"marked as {name}", ~np.isin(offered.ids, [key for key, one in stated.items() if one.has_any([name])])
    if hazards.EXPLOSIVE in avoided:
        yield "explosive by their structure", ~explosive


def _tests(
    offered: CatalogueColumns, model: TrainedModel, filters: CatalogueFilters
) -> Iterator[tuple[str, np.ndarray]]:
    def among(compounds: QuerySet[Compound]) -> np.ndarray:
        return np.isin(offered.ids, list(compounds.values_list("id", flat=True)))

    compounds = compounds_in(offered.catalogue)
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
