"""How each related assay stands to an assay today."""

from dataclasses import dataclass

import numpy as np

from experiments.models import Assay
from modelling.kinds.compounds import related, rows
from modelling.science.validation.scores import rank_correlation

FEWEST_SHARED = 4
HEADER = ("assay", "results", "shared", "agreement", "used", "because")


@dataclass(frozen=True)
class Agreement:
    assay: Assay
    results: int
    # The solutions that both have measured, and the rank correlation over those.
    shared: int
    agreement: float | None
    used: bool
    because: str


def of(assay: Assay) -> list[Agreement]:
    """Those that a person has removed are listed too."""
    chosen = dict(assay.relations.values_list("other", "related"))
    if not (listed := related.of(assay) | related.comparable(assay).filter(id__in=chosen)):
        return []
    own, *others = rows.of_assay(assay).blocks
    ours = {(row.structure, row.concentration_m): row.value for row in [*others[0], *own]}
    used = {block[0].assay_id for block in others[1:]}
    found = []
    for other in listed:
        theirs = {(row.structure, row.concentration_m): row.value for row in reversed(rows.usable(other))}
        pairs = np.array([(ours[key], theirs[key]) for key in ours if key in theirs])
        because = {True: "Added by hand.", False: "Removed by hand.", None: "The same metal and quantity."}[
            chosen.get(other.id)
        ]
        if other.id not in used and chosen.get(other.id, True):
            because = "No room is left for its rows." if theirs else "It has no results that a dataset can take."
        agreement = rank_correlation(*pairs.T) if len(pairs) >= FEWEST_SHARED else None
        found.append(Agreement(other, len(theirs), len(pairs), agreement, other.id in used, because))
    return sorted(found, key=lambda one: (not one.used, -(one.agreement or -2), one.assay.name))
