"""Scores a recipe on folds that contain its selection."""

from dataclasses import asdict, replace

import numpy as np

from core import jobs
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from modelling.learners import recipes
from modelling.learners.recipes import DEFAULT_RECIPE, Recipe
from modelling.models.versions import Dataset, Evaluation
from modelling.services import preparing
from modelling.services.preparing import Data
from modelling.validation import nested, report, scores, splits
from modelling.validation.nested import Table
from modelling.validation.report import Report

SPLITS = {
    "random": "random: compounds like those measured",
    "scaffold": "scaffold: compounds with new ring systems",
    "date": "date: later results from earlier ones",
}
REACTION_SPLITS = {
    "random": "random: rows like those measured",
    "transformation": "transformation: new reactions in known solvents",
    "solvent": "solvent: known reactions in new solvents",
}
# Where no split is named, a model of reactions is judged by the first of these that its dataset allows.
LEADING = ("transformation", "solvent", "random")
FOLDS, REACTION_FOLDS = 10, 5

Division = tuple[Table, list[splits.Pair]]


def splits_of(assay: Assay) -> dict[str, str]:
    return REACTION_SPLITS if assay.of_reactions else SPLITS


def check_choices(dataset: Dataset, recipe: str, split: str) -> None:
    assay = dataset.assay
    for what, name, known in (("recipe", recipe, recipes.BY_KIND[assay.kind]), ("split", split, splits_of(assay))):
        if name and name not in known:
            raise Refusal(f"{assay} is an assay of {assay.kind}: its {what} is one of {', '.join(known)}, not {name}.")
    preparing.check_size(dataset.size, assay.of_reactions)


def _divided(dataset: Dataset, data: Data, recipe: Recipe, split: str, seed: int) -> Division:
    """The folds are drawn on the whole dataset, so that recipes share them even where one cannot take a compound."""
    if dataset.assay.of_reactions:
        return divided_reactions(data, recipe, split, seed)
    rows = list(dataset.rows.all())
    groups = [row.group for row in rows]
    if split == "scaffold":
        groups = splits.scaffolds_of([row.structure for row in rows], groups)
    scored = groups[: dataset.size]
    if split == "date":
        assignment = splits.by_date([row.date for row in rows[: dataset.size]], scored, FOLDS)
    else:
        assignment = splits.at_random(scored, FOLDS, seed)
    place = {row.id: at for at, row in enumerate(rows)}
    taken = [place[row.id] for row in data.rows]
    table = replace(data.table(recipe), groups=np.array(groups)[taken])
    return table, splits.pairs(assignment[taken[: table.scored]], forward_only=split == "date")


def divided_reactions(data: Data, recipe: Recipe, split: str, seed: int) -> Division:
    table, solvents = data.table(recipe), np.array([row.conditions["solvent"] for row in data.rows])
    if split == "random":
        return table, splits.pairs(splits.at_random(range(table.scored), REACTION_FOLDS, seed))
    if split == "transformation":
        assignment, scored = splits.transformation_out(table.groups, solvents, REACTION_FOLDS, seed)
    else:
        assignment, scored = splits.solvent_out(table.groups, solvents)
    return table, splits.pairs(assignment, scored=scored)


def validate(
    dataset: Dataset, data: Data, recipe: Recipe, split: str, seed: int, progress: Progress, *, for_model: bool = True
) -> Report:
    """Reactions get all three validations, unless one is named and no model depends on the others."""
    wanted = [split or "random"]
    if dataset.assay.of_reactions and (for_model or not split):
        wanted = sorted(LEADING, key=lambda name: name != split)
    divisions, notes = {}, []
    for name in wanted:
        try:
            divisions[name] = _divided(dataset, data, recipe, name, seed)
        except Refusal as refusal:
            if name == split or len(wanted) == 1:
                raise
            notes.append(str(refusal))
    (split, (table, folds)), *others = divisions.items()
    ids, progress = [row.id for row in data.rows], progress.part(0, 1, "Validating")
    # In fits of the learner.
    ends = np.cumsum([2 * len(folds), len(folds) * for_model, *(len(pairs) for _, (_, pairs) in others)])
    parts = iter(zip([0, *ends[:-1] / ends[-1]], ends / ends[-1], strict=True))
    found = report.report(table, ids, split, folds, recipe, seed, progress.part(*next(parts)))
    drawing = progress.part(*next(parts))
    earlier = report.smaller_runs(table, folds, recipe, seed, drawing) if for_model else []
    beside = [
        report.validation(table, ids, name, pairs, recipe, seed, progress.part(*next(parts)))
        for name, (_, pairs) in others
    ]
    return replace(found, curve=earlier + found.curve, beside=beside, notes=notes)


def request_evaluation(*, dataset: Dataset, recipe: str = DEFAULT_RECIPE, split: str = "", seed: int = 0) -> Job:
    check_choices(dataset, recipe, split)
    title = f"Evaluate {recipe} on {dataset}"
    return jobs.enqueue_once(evaluate, title=title, dataset_id=dataset.id, recipe=recipe, split=split, seed=seed)


@jobs.kind("evaluate", "Evaluate a recipe", jobs.Rights.of("modelling.evaluation"))
def evaluate(progress: Progress, *, dataset_id: int, recipe: str, split: str, seed: int) -> jobs.Finish:
    dataset = Dataset.objects.get(id=dataset_id)
    resolved = recipes.BY_KIND[dataset.assay.kind][recipe].seeded(seed)
    data = preparing.for_recipe(dataset, resolved, progress.part(0, 0.3))
    found = validate(dataset, data, resolved, split, seed, progress.part(0.3, 1), for_model=False)

    def finish() -> jobs.Outcome:
        stored = Evaluation.objects.create(dataset=dataset, recipe=recipe, seed=seed, validation=asdict(found))
        figures = [f"{one.split}: RMSE {scores.shown(one.rmse)} over {one.n:,} rows." for one in found.validations]
        return jobs.Outcome("\n".join([*figures, *found.notes, *data.notes]), stored)

    return finish


def predictions(dataset: Dataset, recipe: Recipe, split: str, seed: int, progress: Progress) -> dict[int, float]:
    """Only the held-out predictions, by the id of the dataset's row."""
    data = preparing.for_recipe(dataset, recipe, progress.part(0, 0.3))
    table, folds = _divided(dataset, data, recipe, split, seed)
    found = nested.held_out(table, folds, recipe.voting_at_most(report.MOST_SEEDS), seed, progress.part(0.3, 1))
    return {data.rows[at].id: float(value) for at, value in zip(found.rows, found.predicted, strict=True)}
