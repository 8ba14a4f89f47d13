"""The tutorial's table for any file of reactions: three validations of each recipe. Nothing is stored."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from core.errors import Refusal
from core.progress import SILENT, Progress
from core.tables.choices import require_none
from core.tables.parsing import parse_rows
from core.tables.rows import rows
from core.tables.source import Source
from experiments.services.reaction_import import ReactionImporter
from modelling.kinds.reactions.kind import Reactions, in_order, row_of
from modelling.models import DatasetRow
from modelling.science.validation import nested, scores
from modelling.science.validation.recipes import REACTION_RECIPES
from modelling.science.validation.scores import Scores
from registry.chemistry.reactions.reading import Drawn

# What the tutorial reports for its 4,830 SN2 reactions.
PUBLISHED_Q2 = {("tutorial", "random"): 0.835, ("tutorial", "transformation"): 0.563, ("tutorial", "solvent"): 0.375}


@dataclass(frozen=True)
class Loaded:
    rows: list[DatasetRow]
    repeats: int
    # By the row's place in the file.
    rejected: dict[str, str]

    @property
    def total(self) -> int:
        return len(self.rows) + self.repeats + len(self.rejected)


def read(source: Source, value: str) -> Loaded:
    """The rows of the dataset that importing the file would give."""
    importer = ReactionImporter({"value": value})
    table = importer.read(source, importer.wanted)
    layout = importer.layout(table, source.choices)
    require_none(layout.doubts)
    importer.check_columns(layout)
    drawings: dict[str, Drawn] = {}
    found, rejected = [], {}
    for row, entry in chain.from_iterable(parse_rows(importer.parse, rows(table, layout))):
        if isinstance(entry, Refusal):
            rejected[row.place] = str(entry)
        elif report := entry.report:
            drawn, conditions = drawings.setdefault(entry.drawn.key, entry.drawn), report.conditions
            found.append(
                (drawn.smiles, drawn.transformation, conditions.medium, conditions.temperature_k, report.value)
            )
    distinct = in_order(row_of(*one) for one in set(found))
    return Loaded(distinct, len(found) - len(distinct), rejected)


def validations(
    loaded: Sequence[DatasetRow], seed: int, progress: Progress, note: Callable[[str], None]
) -> Iterator[tuple[str, str, Scores]]:
    """Each recipe and split with its scores. `note` hears of a split that the rows do not allow."""
    names, splits = sorted(REACTION_RECIPES, reverse=True), ("random", "transformation", "solvent")
    steps = len(names) * len(splits)
    for done, name in enumerate(names):
        recipe = REACTION_RECIPES[name]
        data = Reactions().data(loaded, recipe, SILENT)
        for step, split in enumerate(splits, done * len(splits)):
            try:
                table, folds = Reactions().folds(loaded, data, recipe, split, seed)
            except Refusal as refusal:
                if not done:
                    note(str(refusal))
                continue
            part = progress.part(step / steps, (step + 1) / steps, f"Validating {name}: {split}")
            found = nested.held_out(table, folds, recipe, seed, part)
            yield name, split, scores.score(table.y[found.rows], found.predicted)
