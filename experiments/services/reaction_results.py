"""The values that sources report for reactions."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from experiments.models import Assay, ReactionResult
from experiments.models.reactions import REACTION_RANGES
from experiments.services import evaluation
from experiments.services.results import checked_source
from registry.chemistry.solvents import Share
from registry.chemistry.submissions import EXTRA_PREFIX
from registry.models import Solvent
from registry.services import exporting, reactions, solvents

HEADER = ("code", "name", "reaction", "solvent", "fraction", "temperature_K", "value", "source", "assay")


@transaction.atomic
def save_result(result: ReactionResult, *, reaction: str = "", solvent: str = "", fraction: float | None = None) -> str:
    """Takes the reaction and the solvent as people type them, where they change. Returns a remark, if there is one."""
    result.assay.require(Assay.Kind.REACTIONS)
    evaluation.lock(result.assay)
    remark = ""
    if solvent or fraction is not None:
        share = None if fraction is None else Share(fraction)
        medium = solvents.directory().read(solvent or result.solvent.name, share)
        result.solvent, result.fraction = Solvent.objects.get(name=medium.solvent.name), medium.fraction
        remark = medium.remark
    if reaction:
        result.reaction = reactions.by_code(reaction) or reactions.register(smiles=reaction).reaction
    for field, allowed in REACTION_RANGES.items():
        allowed.check(getattr(result, field))
    checked_source(result.source)
    result.save()
    return remark


def table(results: QuerySet[ReactionResult]) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The header and the lines of an export."""
    extras = exporting.extra_keys(results)
    lines = (
        (
            *(one.reaction.code, one.reaction.name, one.reaction.smiles, one.solvent.name, one.fraction),
            *(one.temperature_K, one.value, one.source, one.assay.name, *map(one.extra.get, extras)),
        )
        for one in results.select_related("reaction", "solvent", "assay").order_by("assay", "id").iterator()
    )
    return [*HEADER, *(EXTRA_PREFIX + key for key in extras)], lines
