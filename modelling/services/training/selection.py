"""Selects a feature set by vote."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from core import jobs
from core.errors import Refusal
from core.models import Job
from core.parallel import cores
from core.progress import Progress
from modelling import kinds
from modelling.models import Dataset, FeatureSet
from modelling.science import splits
from modelling.science.selection import vote
from modelling.science.validation.recipes import Selection
from modelling.services.datasets import versions
from modelling.services.features import matrices, preparing
from modelling.services.features.preparing import Data

GROUPS_KEPT = 20
# One run of recursive elimination takes about this × columns × rows² seconds.
RUN_S = 4e-9
SHARE_S = 30
TARGETS = {"ie": "Inhibition efficiency", "power": "Inhibition power (dB)"}


def hold_vote(data: Data, settings: Selection, progress: Progress) -> tuple[vote.Tally, np.ndarray]:
    """The outcome, and each row's fold."""
    assignment = splits.at_random(data.groups, settings.folds, settings.seed)
    training = [rows for rows, _ in splits.pairs(assignment)]
    voting = progress.part(0, 1, f"Voting on {len(data.names):,} descriptors, {len(training) * settings.seeds:,} times")
    return vote.Tally.of(_choose(data, training, settings, voting), len(data.names)), assignment


def _choose(data: Data, training: list[np.ndarray], settings: Selection, progress: Progress) -> np.ndarray:
    """A fold draws alike wherever it runs, so the answer does not depend on how many workers there are."""
    fold_s = RUN_S * data.x.size * len(data.x) * settings.seeds / cores()
    shares = jobs.divide(len(training), fold_s, SHARE_S) if settings.method == "rfe" and jobs.current_job() else []
    if len(shares) < 2:
        return settings.choose(data.x, data.y, training, progress)
    table = jobs.pack({"x": data.x, "y": data.y} | {str(fold): rows for fold, rows in enumerate(training)})
    folds = list(range(len(training)))
    parts = [{"table_id": table.id, "folds": folds[share], "settings": asdict(settings)} for share in shares]
    children = jobs.spread(vote_on_folds, parts, progress)
    return np.concatenate([jobs.unpack(child.result_id)["choices"] for child in children if child.result_id])


@jobs.kind("vote_on_folds", "Vote on a share of the folds", jobs.Rights.of("modelling.featureset"))
def vote_on_folds(progress: Progress, *, table_id: int, folds: list[int], settings: dict[str, Any]) -> jobs.Finish:
    table = jobs.unpack(table_id)
    choices = Selection(**settings).choose(table["x"], table["y"], [table[str(fold)] for fold in folds], progress)
    return lambda: jobs.Outcome(f"Voted {choices[..., 0].size:,} times.", jobs.pack({"choices": choices}))


def select(dataset: Dataset, data: Data, settings: Selection, progress: Progress) -> FeatureSet:
    """The feature set, not yet stored."""
    tally, assignment = hold_vote(data, settings, progress)

    def named(group: Sequence[int]) -> list[str]:
        return [data.names[column] for column in sorted(group, key=lambda column: -tally.frequencies[column])]

    winner = named(tally.groups[0][0])
    chosen = data.only(winner).x
    return FeatureSet(
        assay=dataset.assay,
        dataset=dataset,
        descriptors=winner,
        methods=matrices.method_versions(data.names),
        selection=asdict(settings),
        share=tally.groups[0][1] / tally.runs,
        vote={
            "runs": tally.runs,
            "candidates": len(data.names),
            "groups": [[named(group), count / tally.runs] for group, count in tally.groups[:GROUPS_KEPT]],
            "frequencies": [
                [data.names[column], float(tally.frequencies[column])]
                for column in np.argsort(-tally.frequencies, kind="stable")
                if tally.frequencies[column]
            ],
            # Among the descriptors, and last with the target.
            "correlations": np.corrcoef(chosen.T, settings.aim(data.y)).round(3).tolist(),
            "fold_of_row": [[row.id, int(fold)] for row, fold in zip(data.rows, assignment, strict=True)],
            "notes": data.notes,
        },
    )


def store(feature_set: FeatureSet) -> None:
    feature_set.version = versions.next_number(FeatureSet.objects.filter(assay=feature_set.assay))
    feature_set.save()


def request_selection(*, dataset: Dataset, **settings: Any) -> Job:
    if not any(recipe.selection for recipe in kinds.of(dataset.assay).recipes.values()):
        raise Refusal("Features are selected for compounds only: a recipe for reactions has its own.")
    preparing.check_size(dataset.size)
    resolved = Selection(**settings)
    if resolved.target == "power" and not dataset.assay.measures_efficiency:
        raise Refusal(f"{dataset.assay} measures {dataset.assay.quantity}, which has no inhibition power.")
    matrices.names_in(resolved.pool)
    title = f"Select features for {dataset}"
    return jobs.enqueue_once(select_features, title=title, dataset_id=dataset.id, settings=asdict(resolved))


@jobs.kind("select_features", "Select features", jobs.Rights.of("modelling.featureset"))
def select_features(progress: Progress, *, dataset_id: int, settings: dict[str, Any]) -> jobs.Finish:
    dataset, resolved = Dataset.objects.get(id=dataset_id), Selection(**settings)
    data = preparing.prepare(list(dataset.scored_rows), resolved, progress.part(0, 0.4))
    feature_set = select(dataset, data, resolved, progress.part(0.4, 1))

    def finish() -> jobs.Outcome:
        store(feature_set)
        summary = f"Stored {feature_set}, which won {feature_set.share:.0%} of the runs."
        return jobs.Outcome("\n".join([summary, *feature_set.vote["notes"]]), feature_set)

    return finish


def fold_table(feature_set: FeatureSet, progress: Progress) -> tuple[Data, np.ndarray]:
    """The rows that were voted on, with the descriptors that won, and each row's fold."""
    fold_of = dict(feature_set.vote["fold_of_row"])
    rows = list(feature_set.dataset.rows.filter(id__in=fold_of))
    table = matrices.matrix([row.structure for row in rows], feature_set.descriptors, progress)
    return Data(rows, table.names, table.values, []), np.array([fold_of[row.id] for row in rows])
