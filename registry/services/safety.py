"""A compound's hazards. What any of its batches' sources states counts for all of them."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from registry.chemistry.hazards import HEADING, Hazards
from registry.models import Batch, Compound


def _columns(compounds: QuerySet[Compound] | Iterable[Compound]) -> defaultdict[int, list[dict[str, str]]]:
    found = defaultdict(list)
    batches = Batch.objects.alias(text=Cast("extra", TextField())).filter(compound__in=compounds, text__iregex=HEADING)
    for compound, extra in batches.values_list("compound", "extra").iterator():
        found[compound].append(extra)
    return found


def stated_for(compounds: QuerySet[Compound]) -> dict[int, Hazards]:
    """By id, for those that have any statement. Structures are not looked at."""
    return {compound: Hazards.of(columns) for compound, columns in _columns(compounds).items()}


def of(compounds: Iterable[Compound]) -> dict[int, Hazards]:
    columns = _columns(compounds := list(compounds))
    return {one.id: Hazards.of(columns[one.id], one.smiles) for one in compounds}
