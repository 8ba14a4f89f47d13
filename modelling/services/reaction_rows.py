"""The rows of a dataset of reactions."""

from collections.abc import Iterable

from experiments.models import Assay
from modelling.descriptors.reactions import Sample
from modelling.models import DatasetRow
from registry.chemistry.solvents import Medium


def row(smiles: str, transformation: str, medium: Medium, temperature_k: float, value: float) -> DatasetRow:
    """It copies the solvent's descriptors too, since users can change those."""
    conditions = {
        "solvent": medium.solvent.name,
        "scales": list(medium.solvent.scales),
        "fraction": float(medium.fraction),
        "temperature_K": float(temperature_k),
    }
    return DatasetRow(structure=smiles, group=transformation, conditions=conditions, value=value)


def in_order(rows: Iterable[DatasetRow]) -> list[DatasetRow]:
    """One that depends on neither the file's order nor the atoms' numbers, so that the folds do not."""
    return sorted(rows, key=lambda one: (one.group, sorted(one.conditions.items()), one.value, one.structure))


def of_assay(assay: Assay) -> list[DatasetRow]:
    rows = []
    for result in assay.reaction_results.select_related("reaction", "solvent"):
        reaction, medium = result.reaction, Medium(result.solvent.liquid, result.fraction)
        rows.append(row(reaction.smiles, reaction.transformation, medium, result.temperature_K, result.value))
        rows[-1].assay, rows[-1].reaction, rows[-1].name = assay, reaction, reaction.name or reaction.code
    return in_order(rows)


def sample(one: DatasetRow) -> Sample:
    return Sample(one.structure, one.conditions["temperature_K"], one.conditions["scales"], one.conditions["fraction"])
