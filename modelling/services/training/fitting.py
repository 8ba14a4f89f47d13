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
from experiments.services import relations
from modelling import kinds
from modelling.models import Dataset, FeatureSet, TrainedModel
from modelling.science.validation import recipes, scores
from modelling.science.validation.recipes import DEFAULT_RECIPE, DEFAULT_VOTING_RECIPE, RECIPES, Recipe, Selection
from modelling.services.datasets import freezing, versions
from modelling.services.features.preparing import Data
from modelling.services.training import (
    deciding,
    methods,
    notifying,
    predicting,
    promotion,
    schedules,
    selection,
    validating,
)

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
    scheduled: bool = False,
) -> Job:
    """On today's results with features selected afresh, unless a dataset or a feature set is given.

    With no recipe named, it repeats the current model's, with that model's split and the settings of its vote.
    """
    given = feature_set.dataset if feature_set else dataset
    dataset = given or freezing.freeze(assay=assay)
    if dataset.assay != assay:
        raise Refusal(f"{dataset} does not belong to {assay}.")
    vote = None
    if not recipe:
        current = promotion.current_model(assay)
        recipe, vote = (current.recipe, current.vote) if current else (DEFAULT_RECIPE, None)
        if current and current.split not in kinds.of(assay).splits_of_every_model:
            split = split or current.split
        if feature_set and not RECIPES[recipe].selection:
            recipe = DEFAULT_VOTING_RECIPE
    validating.check_choices(dataset, recipe, split, to_train=True)
    if feature_set and not RECIPES[recipe].selection:
        raise Refusal(f"The recipe '{recipe}' has descriptors of its own, and takes no feature set.")
    return jobs.enqueue_once(
        train,
        title=f"Train a model on {dataset}",
        dataset_id=dataset.id,
        feature_set_id=feature_set and feature_set.id,
        recipe=recipe,
        vote=feature_set.selection if feature_set else vote,
        split=split,
        promote=promote,
        seed=seed,
        scheduled=scheduled,
        on_todays_data=given is None or given.hash == freezing.todays_hash(assay),
    )


def request_refit(*, model: TrainedModel) -> Job:
    """Trains the successor of a model whose method has changed: the same recipe, dataset, split and seed."""
    if not methods.changed(model):
        raise Refusal(f"{model} still predicts, so it needs no refit.")
    if refit := model.refits.first():
        raise Refusal(f"{model} has been refitted as v{refit.version}.")
    return jobs.enqueue_once(
        train,
        title=f"Refit {model}",
        dataset_id=model.dataset_id,
        feature_set_id=None,
        recipe=model.recipe,
        vote=model.vote,
        split=model.split,
        promote=False,
        seed=model.parameters["seed"],
        refit_of_id=model.id,
    )


def refits_due() -> list[Job]:
    """A job for each current model whose method has changed. One that has failed is left to a person."""
    failed = Job.objects.filter(kind=train.name, state=Job.State.FAILED)
    return [
        request_refit(model=model)
        for model in promotion.current_models().defer("validation", "solvents")
        if methods.changed(model) and not failed.filter(parameters__refit_of_id=model.id).exists()
    ]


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
    scheduled: bool = False,
    on_todays_data: bool = True,
    refit_of_id: int | None = None,
) -> jobs.Finish:
    dataset = Dataset.objects.get(id=dataset_id)
    resolved = kinds.of(dataset.assay).recipe(dataset.assay, recipe, vote).seeded(seed)
    data = validating.data_for(dataset, resolved, progress.part(0, 0.2))
    report = None
    if data.can_be_validated:
        report = validating.validate(dataset, data, resolved, split, seed, progress.part(0.2, 0.65))
    feature_set = FeatureSet.objects.get(id=feature_set_id) if feature_set_id else None
    if resolved.selection and not feature_set:
        feature_set = selection.select(dataset, data, resolved.selection, progress.part(0.65, 0.8))
    chosen = data.only(feature_set.descriptors) if feature_set else data
    model = fit(dataset, chosen, resolved, seed, progress.part(0.8, 0.9, "Training"))
    model.recipe, model.validation, model.refit_of_id = recipe, asdict(report) if report else {}, refit_of_id
    model.definition = asdict(
        replace(resolved, features=Selection(**feature_set.selection)) if feature_set else resolved
    )

    rival = promotion.current_model(dataset.assay)
    contest, notes = None, [*(report.notes if report else [model.verdict]), *data.notes]
    if not dataset.assay.of_reactions and (pairs := relations.contradictions_in(dataset.assay)):
        notes += [f"Results that contradict each other: {len(pairs)}.", *relations.in_words(pairs[:5])]
    if report and rival and not rival.follows(recipe, model.vote) and on_todays_data and not (promote or refit_of_id):
        try:
            contest = _contest(model, rival, seed, progress.part(0.9, 1, f"Refitting the recipe of {rival}"))
        except Refusal as refusal:
            notes.append(f"The recipe of {rival} cannot be refitted for comparison. {refusal}")

    def finish() -> jobs.Outcome:
        if feature_set and feature_set.id is None:
            selection.store(feature_set)
        model.feature_set = feature_set
        model.version = versions.next_number(TrainedModel.objects.filter(assay=dataset.assay))
        deciding.store(model, deciding.Circumstances(promote, scheduled, on_todays_data, rival, contest))
        schedules.ensure_schedule(model.assay)
        notifying.announce(model)
        return jobs.Outcome("\n".join([f"Stored {model}. {model.decision}", *notes]), model)

    return finish


def fit(dataset: Dataset, data: Data, recipe: Recipe, seed: int, progress: Progress) -> TrainedModel:
    table = data.table(recipe)
    learner = recipe.new_learner(seed).fit(table.x, table.y, table.groups, progress)
    model = TrainedModel(
        assay=dataset.assay,
        dataset=dataset,
        descriptors=data.names,
        learner=recipe.learner,
        parameters=learner.get_params(),
        methods=methods.used_by(recipe, data.names),
        libraries={library: metadata.version(library) for library in LIBRARIES},
    )
    model.weights = to_bytes(learner.arrays_ | kinds.of(dataset.assay).record_domain(model, data, recipe, seed))
    return model


def _contest(model: TrainedModel, rival: TrainedModel, seed: int, progress: Progress) -> deciding.Contest:
    ours = {row.id: point.predicted for row, point in model.held_out()}
    recipe = kinds.of(rival.assay).recipe(rival.assay, rival.recipe, rival.vote).seeded(seed)
    theirs = validating.predictions(model.dataset, recipe, model.split, seed, progress)
    shared = list(model.dataset.rows.filter(id__in=ours.keys() & theirs.keys()))
    if not shared:
        raise Refusal("The two predict no row in common.")
    measured = [row.value for row in shared]
    rmse, rival_rmse = (scores.score(measured, [side[row.id] for row in shared]).rmse for side in (ours, theirs))
    return deciding.Contest(rival, rmse, rival_rmse)


def request_rebuild(*, model: TrainedModel) -> Job:
    methods.require_unchanged(model)
    return jobs.enqueue_once(rebuild, title=f"Rebuild {model}", model_id=model.id)


@jobs.kind("rebuild", "Rebuild a model", jobs.Rights.of("modelling.trainedmodel"))
def rebuild(progress: Progress, *, model_id: int) -> jobs.Finish:
    gap = rebuilt_gap(TrainedModel.objects.get(id=model_id), progress)
    return lambda: jobs.Outcome(f"Rebuilt from its record, it predicts within {gap:.2g} of the stored weights.")


def rebuilt_gap(model: TrainedModel, progress: Progress) -> float:
    """Fits it again from its record alone. Gives the most that a training row's prediction then differs."""
    methods.require_unchanged(model)
    recipe = model.resolved_recipe
    data = validating.data_for(model.dataset, recipe, progress.part(0, 0.5)).only(model.descriptors)
    table = data.table(recipe)
    again = recipes.learner(model.learner, **model.parameters)
    again.fit(table.x, table.y, table.groups, progress.part(0.5, 1, "Training"))
    x = table.x[: table.scored or None]
    return float(np.abs(again.predict(x) - predicting.learner_of(model).predict(x)).max())
