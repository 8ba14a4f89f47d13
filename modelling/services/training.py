"""Trains versions of an assay's model, and rebuilds them from their record."""

from dataclasses import asdict, replace
from importlib import metadata
from typing import Any

import numpy as np
from django.db import transaction

from core import jobs
from core.arrays import to_bytes
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from modelling.descriptors.reactions import POOLS
from modelling.learners import recipes
from modelling.learners.recipes import BY_KIND, DEFAULT_RECIPE, DEFAULT_VOTING_RECIPE, RECIPES, Recipe, Selection
from modelling.models import Dataset, FeatureSet, TrainedModel
from modelling.services import (
    datasets,
    features,
    notifying,
    predicting,
    preparing,
    promotion,
    schedules,
    selection,
    validating,
    versions,
)
from modelling.services.preparing import Data
from modelling.validation import neighbours, scores

LIBRARIES = ("numba", "numpy", "rdkit", "scikit-learn", "scipy", "tblite", "torch")


@transaction.atomic
def request_training(
    *,
    assay: Assay,
    recipe: str = "",
    split: str = "",
    promote: bool = False,
    seed: int = 0,
    dataset: Dataset | None = None,
    feature_set: FeatureSet | None = None,
) -> Job:
    """On today's results with features selected afresh, unless a dataset or a feature set is given.

    With no recipe named, it repeats the current model's, with the settings of that model's vote.
    """
    dataset = feature_set.dataset if feature_set else dataset or datasets.freeze(assay=assay)
    if dataset.assay != assay:
        raise Refusal(f"{dataset} does not belong to {assay}.")
    validating.check_choices(dataset, recipe, split)
    vote = None
    if not recipe:
        current = promotion.current_model(assay)
        recipe = current.recipe if current else DEFAULT_RECIPE
        vote = current.feature_set.selection if current and current.feature_set else None
        if feature_set and not RECIPES[recipe].selection:
            recipe = DEFAULT_VOTING_RECIPE
    if feature_set and not RECIPES[recipe].selection:
        raise Refusal(f"The recipe '{recipe}' has descriptors of its own, and takes no feature set.")
    return jobs.enqueue(
        train,
        title=f"Train a model on {dataset}",
        dataset_id=dataset.id,
        feature_set_id=feature_set and feature_set.id,
        recipe=recipe,
        vote=feature_set.selection if feature_set else vote,
        split=split,
        promote=promote,
        seed=seed,
    )


@jobs.kind("train", "Train a model", jobs.Rights.of("modelling.trainedmodel"))
def train(
    progress: Progress,
    *,
    dataset_id: int,
    feature_set_id: int | None,
    recipe: str,
    vote: dict[str, Any] | None,
    split: str,
    promote: bool,
    seed: int,
) -> jobs.Finish:
    dataset = Dataset.objects.get(id=dataset_id)
    named = BY_KIND[dataset.assay.kind][recipe]
    resolved = (replace(named, features=Selection(**vote)) if vote else named).seeded(seed)
    data = preparing.for_recipe(dataset, resolved, progress.part(0, 0.2))
    report = validating.validate(dataset, data, resolved, split, seed, progress.part(0.2, 0.65))
    feature_set = FeatureSet.objects.get(id=feature_set_id) if feature_set_id else None
    if resolved.selection and not feature_set:
        feature_set = selection.select(dataset, data, resolved.selection, progress.part(0.65, 0.8))
    chosen = data.only(feature_set.descriptors) if feature_set else data
    model = _fit(dataset, chosen, resolved, seed, progress.part(0.8, 0.9, "Training"))
    model.recipe, model.validation = recipe, asdict(report)
    rival = promotion.current_model(dataset.assay)
    rival_recipe = rival.resolved_recipe.seeded(seed) if rival else resolved
    contest, notes = None, [*report.notes, *data.notes]
    if rival and rival_recipe != resolved and not promote:
        try:
            contest = _contest(model, rival, seed, progress.part(0.9, 1, f"Refitting the recipe of {rival}"))
        except Refusal as refusal:
            notes.append(f"The recipe of {rival} cannot be refitted for comparison. {refusal}")

    def finish() -> jobs.Outcome:
        if feature_set and feature_set.id is None:
            selection.store(feature_set)
        model.feature_set = feature_set
        model.version = versions.next_number(TrainedModel.objects.filter(assay=dataset.assay))
        current = promotion.current_model(dataset.assay)
        decision = promotion.decide(report, current, contest, promote)
        if current and not promote and current.resolved_recipe.seeded(seed) != rival_recipe:
            decision = promotion.Decision(False, f"v{current.version}, of another recipe, became current meanwhile.")
        model.decision = str(decision)
        model.save()
        if decision.promoted:
            promotion.make_current(model=model, reason=decision.reason)
        schedules.ensure_schedule(model.assay)
        notifying.announce(model)
        return jobs.Outcome("\n".join([f"Stored {model}. {model.decision}", *notes]), model)

    return finish


def _fit(dataset: Dataset, data: Data, recipe: Recipe, seed: int, progress: Progress) -> TrainedModel:
    table = data.table(recipe)
    learner = recipes.learner(recipe.learner, seed=seed).fit(table.x, table.y, table.groups, progress)
    model = TrainedModel(
        assay=dataset.assay,
        dataset=dataset,
        descriptors=data.names,
        learner=recipe.learner,
        parameters=learner.get_params(),
        libraries={library: metadata.version(library) for library in LIBRARIES},
    )
    arrays = learner.arrays_
    if dataset.assay.of_reactions:
        model.methods, model.unusual_rows = {recipe.features: POOLS[str(recipe.features)].version}, []
    else:
        model.methods = features.method_versions(data.names)
        model.concentration_M = dataset.assay.protocol.concentration_M
        domain, model.unusual_rows = _domain(dataset, data, recipe, seed)
        arrays = arrays | asdict(domain)
    model.weights = to_bytes(arrays)
    return model


def _domain(dataset: Dataset, data: Data, recipe: Recipe, seed: int) -> tuple[predicting.Domain, list[int]]:
    """What the training compounds span, and the rows of those that are unlike the rest."""
    from modelling.learners import autoencoder

    scored = len(data.scored)
    x, molar = data.x[:scored], [row.concentration_m for row in data.rows if row.assay_id == dataset.assay_id]
    is_key = np.isin(data.names, recipe.key_descriptors or data.names)
    unusual = autoencoder.outliers(x[:, is_key], data.groups[:scored].tolist(), seed)
    domain = predicting.Domain(
        is_key=is_key,
        lowest=x.min(axis=0),
        typical=x.mean(axis=0),
        highest=x.max(axis=0),
        molar_range=np.array([min(molar), max(molar)]),
        least_similarity=np.array([neighbours.least_similarity([row.structure for row in data.scored])]),
    )
    return domain, [data.rows[at].id for at in np.flatnonzero(unusual)]


def _contest(model: TrainedModel, rival: TrainedModel, seed: int, progress: Progress) -> promotion.Contest:
    ours = {point.row: point.predicted for point in model.report.held_out}
    recipe = rival.resolved_recipe.seeded(seed)
    theirs = validating.predictions(model.dataset, recipe, model.report.split, seed, progress)
    shared = list(model.dataset.rows.filter(id__in=ours.keys() & theirs.keys()))
    if not shared:
        raise Refusal("The two predict no row in common.")
    measured = [row.value for row in shared]
    rmse, rival_rmse = (scores.score(measured, [side[row.id] for row in shared]).rmse for side in (ours, theirs))
    return promotion.Contest(rival, rmse, rival_rmse)


def request_rebuild(*, model: TrainedModel) -> Job:
    return jobs.enqueue(rebuild, title=f"Rebuild {model}", model_id=model.id)


@jobs.kind("rebuild", "Rebuild a model", jobs.Rights.of("modelling.trainedmodel"))
def rebuild(progress: Progress, *, model_id: int) -> jobs.Finish:
    gap = rebuilt_gap(TrainedModel.objects.get(id=model_id), progress)
    return lambda: jobs.Outcome(f"Rebuilt from its record, it predicts within {gap:.2g} of the stored weights.")


def rebuilt_gap(model: TrainedModel, progress: Progress) -> float:
    """Fits it again from its record alone. Gives the most that a training row's prediction then differs."""
    recipe = model.resolved_recipe
    data = preparing.for_recipe(model.dataset, recipe, progress.part(0, 0.5)).only(model.descriptors)
    table = data.table(recipe)
    again = recipes.learner(model.learner, **model.parameters)
    again.fit(table.x, table.y, table.groups, progress.part(0.5, 1, "Training"))
    x = table.x[: table.scored]
    return float(np.abs(again.predict(x) - predicting.learner_of(model).predict(x)).max())
