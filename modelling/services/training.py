"""Trains versions of an assay's model, and decides which one is current."""

from dataclasses import replace
from importlib import metadata

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from safetensors.numpy import save

from core import audit, jobs
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from modelling.learners import recipes
from modelling.learners.recipes import DEFAULT_RECIPE, RECIPES
from modelling.models import Dataset, FeatureSet, Promotion, TrainedModel
from modelling.services import datasets, selection, validating, versions
from modelling.validation import splits

LIBRARIES = ("numba", "numpy", "rdkit", "scikit-learn", "tblite", "torch")


def all_models() -> QuerySet[TrainedModel]:
    return TrainedModel.objects.defer("weights").select_related("assay")


def current_models() -> QuerySet[TrainedModel]:
    latest = Promotion.objects.order_by("assay_id", "-id").distinct("assay_id")
    return all_models().filter(id__in=latest.values("model"))


def current_model(assay: Assay) -> TrainedModel | None:
    return current_models().filter(assay=assay).first()


def model_of(assay: Assay, version: int | None = None) -> TrainedModel:
    model = current_model(assay) if version is None else all_models().filter(assay=assay, version=version).first()
    if model is None:
        raise Refusal(
            f"{assay} has no model yet: train one." if version is None else f"{assay} has no model {version}."
        )
    return model


def make_current(*, model: TrainedModel, reason: str = "chosen by hand.") -> None:
    Promotion.objects.create(assay=model.assay, model=model, reason=reason, by_id=audit.current_user_id())


@transaction.atomic
def request_training(
    *,
    assay: Assay,
    recipe: str = "",
    promote: bool = False,
    seed: int = 0,
    dataset: Dataset | None = None,
    feature_set: FeatureSet | None = None,
) -> Job:
    """On today's results with features selected afresh, unless a dataset or a feature set is given."""
    dataset = feature_set.dataset if feature_set else dataset or datasets.freeze(assay=assay)
    if dataset.assay != assay:
        raise Refusal(f"{dataset} does not belong to {assay}.")
    selection.check_size(dataset.size)
    current = current_model(assay)
    return jobs.enqueue(
        train,
        title=f"Train a model on {dataset}",
        dataset_id=dataset.id,
        feature_set_id=feature_set and feature_set.id,
        recipe=recipe or (current.recipe if current else DEFAULT_RECIPE),
        promote=promote,
        seed=seed,
    )


@jobs.kind("Train a model")
def train(
    progress: Progress, *, dataset_id: int, feature_set_id: int | None, recipe: str, promote: bool, seed: int
) -> jobs.Finish:
    dataset = Dataset.objects.get(id=dataset_id)
    if feature_set_id:
        feature_set = FeatureSet.objects.get(id=feature_set_id)
    else:
        feature_set = selection.select(dataset, replace(RECIPES[recipe].selection, seed=seed), progress.part(0, 0.6))
    model = _fit(feature_set, recipe, seed, progress.part(0.6, 0.95))
    rival = current_model(dataset.assay)
    rival_rmse = None
    if rival and rival.recipe != recipe and not promote:
        refitting = progress.part(0.95, 1, f"Refitting the recipe '{rival.recipe}' for comparison")
        fold_seed = feature_set.selection["seed"]
        rival_rmse = validating.evaluate(dataset, RECIPES[rival.recipe], "random", fold_seed, refitting)["rmse"]

    def finish() -> jobs.Outcome:
        if feature_set.id is None:
            selection.store(feature_set)
        model.feature_set = feature_set
        model.version = versions.next_number(TrainedModel.objects.filter(assay=dataset.assay))
        promoted, reason = _decide(model, promote, rival_rmse)
        model.decision = f"{'Made current' if promoted else 'Not made current'}: {reason}"
        model.save()
        if promoted:
            make_current(model=model, reason=reason)
        return jobs.Outcome("\n".join([f"Stored {model}. {model.decision}", *feature_set.vote["notes"]]), model)

    return finish


def _fit(feature_set: FeatureSet, recipe_name: str, seed: int, progress: Progress) -> TrainedModel:
    recipe = RECIPES[recipe_name]
    data, assignment = selection.fold_table(feature_set, progress.part(0, 0.05))
    by_fold = [[data.names.index(name) for name in winner] for winner in feature_set.vote["fold_winners"]]
    validation = validating.validate(data, splits.pairs(assignment), by_fold, recipe, seed, progress.part(0.05, 0.6))
    x = data.x[:, : len(feature_set.descriptors)]
    learner = recipes.learner(recipe.learner, seed=seed).fit(x, data.y, data.groups, progress.part(0.6, 1, "Training"))
    arrays = learner.arrays_ | {"lowest_seen": x.min(axis=0), "highest_seen": x.max(axis=0)}
    return TrainedModel(
        assay=feature_set.assay,
        recipe=recipe_name,
        dataset=feature_set.dataset,
        learner=recipe.learner,
        parameters=learner.get_params(),
        libraries={library: metadata.version(library) for library in LIBRARIES},
        weights=save({name: np.ascontiguousarray(array) for name, array in arrays.items()}),
        validation=validation,
    )


def _decide(model: TrainedModel, promote: bool, rival_rmse: float | None) -> tuple[bool, str]:
    if current_model(model.assay) is None:
        return True, "it is the assay's first model."
    if promote:
        return True, "promotion was asked for."
    rmse, of_mean = model.validation["rmse"], model.validation["rmse_of_mean"]
    if rival_rmse is None:
        verdict = "beats" if rmse < of_mean else "does not beat"
        return rmse < of_mean, f"its RMSE of {rmse:.1f} {verdict} the mean's {of_mean:.1f}."
    verdict = "no worse" if rmse <= rival_rmse else "worse"
    return rmse <= rival_rmse, f"its RMSE of {rmse:.1f} is {verdict} than the current recipe's {rival_rmse:.1f}."


@jobs.kind("Retrain the models whose data has changed", jobs.Queue.SHORT)
def retrain_changed(progress: Progress) -> jobs.Finish:
    def finish() -> jobs.Outcome:
        lines = [f"{model.assay}: {_retrain_if_changed(model)}" for model in current_models().order_by("assay")]
        return jobs.Outcome("\n".join(lines) or "No assay has a model yet.")

    return finish


def _retrain_if_changed(current: TrainedModel) -> str:
    try:
        dataset = datasets.freeze(assay=current.assay)
        pending = Job.objects.filter(kind=train.name, state__in=Job.UNFINISHED, parameters__dataset_id=dataset.id)
        if pending.exists() or dataset.trained_models.filter(recipe=current.recipe).exists():
            return "unchanged."
        request_training(assay=current.assay, dataset=dataset)
    except Refusal as refusal:
        return str(refusal)
    return f"retraining on {dataset}."
