"""Scores a recipe on folds that contain its selection."""

from dataclasses import asdict, replace

import numpy as np

from core import jobs
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from modelling import kinds
from modelling.models.versions import Dataset, Evaluation
from modelling.science.validation import nested, report, scores
from modelling.science.validation.recipes import DEFAULT_RECIPE, Recipe
from modelling.science.validation.report import Report
from modelling.services.features import preparing
from modelling.services.features.preparing import Data


def check_choices(dataset: Dataset, recipe: str, split: str, *, to_train: bool = False) -> None:
    """A recipe that learns from related assays can be trained, though not validated, without results."""
    kind = kinds.of(dataset.assay)
    kind.check_choices(dataset.assay, recipe, split)
    if not (to_train and kind.recipes[recipe].pooled and dataset.rows.exclude(assay=dataset.assay).exists()):
        preparing.check_size(dataset.size)


def data_for(dataset: Dataset, recipe: Recipe, progress: Progress) -> Data:
    return kinds.of(dataset.assay).data(list(dataset.rows.all()), recipe, progress)


def validate(
    dataset: Dataset, data: Data, recipe: Recipe, split: str, seed: int, progress: Progress, *, for_model: bool = True
) -> Report:
    """On the named split, and on those that every model of the kind gets unless only that one is asked for."""
    kind, rows = kinds.of(dataset.assay), list(dataset.rows.all())
    beside_it = kind.splits_beside(data) if for_model or not split else ()
    wanted = list(dict.fromkeys([split or next(iter(kind.splits)), *beside_it]))
    divisions, notes = {}, []
    for name in wanted:
        try:
            divisions[name] = kind.folds(rows, data, recipe, name, seed)
        except Refusal as refusal:
            if name == split or len(wanted) == 1:
                raise
            notes.append(str(refusal))
    (split, (table, folds)), *others = divisions.items()
    ids, progress = [row.id for row in data.rows], progress.part(0, 1, "Validating")
    # In fits of the learner.
    ends = np.cumsum([2 * len(folds), len(folds) if for_model else 0, *(len(pairs) for _, (_, pairs) in others)])
    parts = iter(zip([0, *ends[:-1] / ends[-1]], ends / ends[-1], strict=True))
    found = report.report(table, ids, split, folds, recipe, seed, progress.part(*next(parts)))
    drawing = progress.part(*next(parts))
    earlier = report.smaller_runs(table, folds, recipe, seed, drawing) if for_model else []
    beside = [
        report.validation(own_table, ids, name, pairs, recipe, seed, progress.part(*next(parts)))
        for name, (own_table, pairs) in others
    ]
    return replace(found, curve=earlier + found.curve, beside=beside, notes=notes)


def request_evaluation(*, dataset: Dataset, recipe: str = DEFAULT_RECIPE, split: str = "", seed: int = 0) -> Job:
    check_choices(dataset, recipe, split)
    title = f"Evaluate {recipe} on {dataset}"
    return jobs.enqueue_once(evaluate, title=title, dataset_id=dataset.id, recipe=recipe, split=split, seed=seed)


@jobs.kind("evaluate", "Evaluate a recipe", jobs.Rights.of("modelling.evaluation"))
def evaluate(progress: Progress, *, dataset_id: int, recipe: str, split: str, seed: int) -> jobs.Finish:
    dataset = Dataset.objects.get(id=dataset_id)
    resolved = kinds.of(dataset.assay).recipe(dataset.assay, recipe).seeded(seed)
    data = data_for(dataset, resolved, progress.part(0, 0.3))
    found = validate(dataset, data, resolved, split, seed, progress.part(0.3, 1), for_model=False)

    def finish() -> jobs.Outcome:
        stored = Evaluation.objects.create(dataset=dataset, recipe=recipe, seed=seed, validation=asdict(found))
        figures = [f"{one.split}: RMSE {scores.shown(one.rmse)} over {one.n:,} rows." for one in found.validations]
        return jobs.Outcome("\n".join([*figures, *found.notes, *data.notes]), stored)

    return finish


def predictions(dataset: Dataset, recipe: Recipe, split: str, seed: int, progress: Progress) -> dict[int, float]:
    """Only the held-out predictions, by the id of the dataset's row."""
    data = data_for(dataset, recipe, progress.part(0, 0.3))
    table, folds = kinds.of(dataset.assay).folds(list(dataset.rows.all()), data, recipe, split, seed)
    found = nested.held_out(table, folds, recipe.voting_at_most(report.MOST_SEEDS), seed, progress.part(0.3, 1))
    return {data.rows[at].id: float(value) for at, value in zip(found.rows, found.predicted, strict=True)}
