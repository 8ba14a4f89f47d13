"""Keeps a model of reactions on the solvent values that it learnt, whatever is edited under Solvents afterwards."""

from dataclasses import asdict, replace
from typing import Any

from core.tables.columns import plain
from modelling.models import Dataset, TrainedModel
from registry.chemistry.solvents import Directory, Liquid
from registry.models import Solvent


def record(dataset: Dataset) -> dict[str, dict[str, Any]]:
    """Every solvent by its id: as the dataset froze it, or else as it is today."""
    frozen = dict(dataset.rows.values_list("conditions__solvent", "conditions__scales"))
    by_scales = {tuple(scales): name for name, scales in frozen.items()}
    solvents = list(Solvent.objects.all())
    renamed = set(frozen) - {solvent.name for solvent in solvents}
    found = {}
    for solvent in solvents:
        liquid = solvent.liquid
        former_names = renamed & {*solvent.synonyms, by_scales.get(liquid.scales)}
        name = min(former_names, default=solvent.name)
        found[str(solvent.id)] = asdict(replace(liquid, name=name, scales=frozen.get(name, liquid.scales)))
    return found


def directory(model: TrainedModel) -> Directory:
    """Today's names lead to the model's values. A solvent that was added since has today's."""
    learnt = {key: Liquid(**one | {"scales": tuple(one["scales"])}) for key, one in model.solvents.items()}
    known = {plain(liquid.name): liquid for liquid in learnt.values()}
    by_name = {liquid.name: liquid for liquid in learnt.values()}
    for solvent in Solvent.objects.all():
        liquid = learnt.get(str(solvent.id)) or by_name.get(solvent.name) or solvent.liquid
        known |= dict.fromkeys(map(plain, (solvent.name, *solvent.synonyms)), liquid)
    return Directory(known)
