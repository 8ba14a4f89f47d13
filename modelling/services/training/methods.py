"""Whether this version of Eudio still computes what a stored model was trained with."""

from collections.abc import Sequence

from core.errors import Refusal
from modelling.models import TrainedModel
from modelling.science.descriptors.families import FAMILIES
from modelling.science.descriptors.geometries import GEOMETRIES
from modelling.science.descriptors.reactions import POOLS
from modelling.science.soap import kernel
from modelling.science.validation.recipes import LEARNERS, SOAP, Recipe
from modelling.services.features import matrices


def _todays_versions(learner: str) -> dict[str, str]:
    versions = {name: family.version for name, family in FAMILIES.items()}
    versions |= {name: pool.version for name, pool in POOLS.items()}
    versions[SOAP] = f"{kernel.VERSION} on {GEOMETRIES[kernel.GEOMETRY].version}"
    if learner in LEARNERS:
        versions["learner"] = LEARNERS[learner].version
    return versions


def used_by(recipe: Recipe, descriptors: Sequence[str]) -> dict[str, str]:
    """Today's version of each method that a model of this recipe rests on."""
    used = {"learner", recipe.features, *matrices.method_versions(descriptors)}
    return {name: version for name, version in _todays_versions(recipe.learner).items() if name in used}


def changed(model: TrainedModel) -> list[str]:
    today = _todays_versions(model.learner)
    return sorted(name for name, version in model.methods.items() if today.get(name) != version)


def why_retired(model: TrainedModel) -> str:
    """Empty for a model that can predict."""
    if not (names := changed(model)):
        return ""
    refit = model.refits.defer("weights", "validation").first()
    advice = f"Use v{refit.version}, its refit." if refit else "Refit it, or train a new version."
    return f"{model} no longer predicts, since Eudio's method has changed ({', '.join(names)}). {advice}"


def require_unchanged(model: TrainedModel) -> None:
    if reason := why_retired(model):
        raise Refusal(reason)
