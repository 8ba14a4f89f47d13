"""Selects a feature set by vote."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import numpy as np

from core import jobs
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from experiments.efficiency.averaging import power_db
from modelling.learners.recipes import Selection
from modelling.models import Dataset, DatasetRow, FeatureSet
from modelling.selection import vote
from modelling.services import features, versions
from modelling.validation import leaks, splits

FEWEST_COMPOUNDS = 10
GROUPS_KEPT = 20
TARGETS = {"ie": "Inhibition efficiency", "power": "Inhibition power (dB)"}


@dataclass(frozen=True)
class Data:
    """The rows that have descriptors, and the descriptors that all of these rows have."""

    rows: list[DatasetRow]
    names: list[str]
    x: np.ndarray
    notes: list[str]

    @property
    def y(self) -> np.ndarray:
        return np.array([row.value for row in self.rows])

    @property
    def groups(self) -> np.ndarray:
        return np.array([row.group for row in self.rows])

    def target(self, name: str) -> np.ndarray:
        return self.y if name == "ie" else np.array([power_db(row.value) for row in self.rows], dtype=float)


def check_size(compounds: int) -> None:
    if compounds < FEWEST_COMPOUNDS:
        raise Refusal(f"Modelling needs at least {FEWEST_COMPOUNDS} compounds with a result; there are {compounds}.")


def prepare(rows: Sequence[DatasetRow], settings: Selection, progress: Progress) -> Data:
    computing = progress.part(0, 1, f"Computing the descriptors of {len(rows):,} compounds")
    table = features.matrix([row.structure for row in rows], features.names_in(settings.pool), computing)
    failures = dict(table.failures)
    if settings.target == "power":
        failures |= {at: "It has no inhibition power." for at, row in enumerate(rows) if power_db(row.value) is None}
    notes = [f"{rows[at].name} is left out. {reason}" for at, reason in sorted(failures.items())]
    kept = [at for at in range(len(rows)) if at not in failures]
    check_size(len({rows[at].group for at in kept}))
    x, y = table.values[kept], np.array([rows[at].value for at in kept])
    usable = np.isfinite(x).all(axis=0) & (x != x[0]).any(axis=0)
    for column, name in enumerate(table.names):
        if features.is_imported(name) and leaks.tracks_target(x[:, column], y):
            usable[column] = False
            notes.append(f"The column '{name}' is left out: it is the target in disguise.")
    names = [name for name, use in zip(table.names, usable, strict=True) if use]
    return Data([rows[at] for at in kept], names, x[:, usable], notes)


@dataclass(frozen=True)
class Ballot:
    tally: vote.Tally
    # Each fold's own winner, which has not seen that fold's held-out rows.
    by_fold: list[tuple[int, ...]]


def hold_vote(data: Data, folds: Sequence[splits.Pair], settings: Selection, progress: Progress) -> Ballot:
    choices = vote.choose(
        data.x,
        data.target(settings.target),
        [training for training, _ in folds],
        method=settings.method,
        size=settings.size,
        seeds=settings.seeds,
        seed=settings.seed,
        progress=progress.part(
            0, 1, f"Voting on {len(data.names):,} descriptors, {len(folds) * settings.seeds:,} times"
        ),
    )
    winners = [vote.Tally.of(runs, len(data.names)).groups[0][0] for runs in choices]
    return Ballot(vote.Tally.of(choices, len(data.names)), winners)


def select(dataset: Dataset, settings: Selection, progress: Progress) -> FeatureSet:
    """The feature set, not yet stored."""
    data = prepare(list(dataset.rows.all()), settings, progress.part(0, 0.4))
    assignment = splits.at_random(data.groups, settings.folds, settings.seed)
    ballot = hold_vote(data, splits.pairs(assignment), settings, progress.part(0.4, 1))
    tally = ballot.tally

    def named(group: Sequence[int]) -> list[str]:
        return [data.names[column] for column in sorted(group, key=lambda column: -tally.frequencies[column])]

    winner = named(tally.groups[0][0])
    chosen = data.x[:, [data.names.index(name) for name in winner]]
    return FeatureSet(
        assay=dataset.assay,
        dataset=dataset,
        descriptors=winner,
        methods=features.method_versions(data.names),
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
            "correlations": np.corrcoef(chosen.T, data.target(settings.target)).round(3).tolist(),
            "fold_of_row": [[row.id, int(fold)] for row, fold in zip(data.rows, assignment, strict=True)],
            "fold_winners": [named(group) for group in ballot.by_fold],
            "notes": data.notes,
        },
    )


def store(feature_set: FeatureSet) -> None:
    feature_set.version = versions.next_number(FeatureSet.objects.filter(assay=feature_set.assay))
    feature_set.save()


def request_selection(*, dataset: Dataset, **settings: Any) -> Job:
    check_size(dataset.size)
    resolved = Selection(**settings)
    features.names_in(resolved.pool)
    title = f"Select features for {dataset}"
    return jobs.enqueue(select_features, title=title, dataset_id=dataset.id, settings=asdict(resolved))


@jobs.kind("Select features")
def select_features(progress: Progress, *, dataset_id: int, settings: dict[str, Any]) -> jobs.Finish:
    feature_set = select(Dataset.objects.get(id=dataset_id), Selection(**settings), progress)

    def finish() -> jobs.Outcome:
        store(feature_set)
        summary = f"Stored {feature_set}, which won {feature_set.share:.0%} of the runs."
        return jobs.Outcome("\n".join([summary, *feature_set.vote["notes"]]), feature_set)

    return finish


def fold_table(feature_set: FeatureSet, progress: Progress) -> tuple[Data, np.ndarray]:
    """The rows that were voted on, with every descriptor that won overall or in a fold, and each row's fold."""
    fold_of = dict(feature_set.vote["fold_of_row"])
    rows = list(feature_set.dataset.rows.filter(id__in=fold_of))
    groups = [feature_set.descriptors, *feature_set.vote["fold_winners"]]
    table = features.matrix([row.structure for row in rows], list(dict.fromkeys(chain(*groups))), progress)
    if not np.isfinite(table.values).all():
        raise Refusal(f"Some descriptors of {feature_set} can no longer be computed: select features afresh.")
    return Data(rows, table.names, table.values, []), np.array([fold_of[row.id] for row in rows])
