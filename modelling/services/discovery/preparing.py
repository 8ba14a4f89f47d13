"""Computes ahead of time what a selection needs of a catalogue, so that a later click takes seconds."""

from django.db.models import Max

from core.parallel import batched
from core.progress import Progress
from modelling.science.soap import kernel
from modelling.services.blind_tests import proposals
from modelling.services.discovery import inputs
from modelling.services.discovery.catalogue_columns import CatalogueColumns
from modelling.services.features.computing import Store
from registry.models import Catalogue, CatalogueEntry

# A small catalogue takes only seconds anyway, and the geometries of a very large one take hours and gigabytes.
FEWEST_ENTRIES, MOST_ENTRIES, AT_A_TIME = 500, 200_000, 5000


def latest_entry() -> int | None:
    """Changes whenever there may be something new to prepare."""
    return CatalogueEntry.objects.aggregate(latest=Max("id"))["latest"]


def worth_preparing() -> list[Catalogue]:
    return [one for one in Catalogue.objects.all() if FEWEST_ENTRIES <= one.entries.count() <= MOST_ENTRIES]


def prepare_all(progress: Progress) -> None:
    """First what the default strategy needs of each, and then the geometries. It uses no other machine's workers."""
    catalogues = list(map(CatalogueColumns, worth_preparing()))
    for offered in catalogues:
        offered.in_water(
            proposals.NEUTRAL_PH, progress.part(0, 0.2, f"Estimating the solubilities of {offered.catalogue}")
        )
    for method in (inputs.FAMILY, kernel.GEOMETRY):
        for offered in catalogues:
            for structures in batched(offered.structures, AT_A_TIME):
                Store([method]).fill(structures, progress.part(0.2, 1, f"Computing {method} for {offered.catalogue}"))
