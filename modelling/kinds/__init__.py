"""What differs between assays of compounds and assays of reactions, behind the one interface `Kind`."""

from experiments.models import Assay
from modelling.kinds.base import Kind
from modelling.kinds.compounds.kind import Compounds
from modelling.kinds.reactions.kind import Reactions

KINDS: dict[str, Kind] = {kind.name: kind for kind in (Compounds(), Reactions())}


def of(assay: Assay) -> Kind:
    return KINDS[assay.kind]
