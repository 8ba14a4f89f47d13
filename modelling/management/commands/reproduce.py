from argparse import ArgumentParser
from dataclasses import astuple
from itertools import chain
from pathlib import Path
from typing import Any

from core.commands import Command as Base
from core.commands import add_choices, natural, open_input, positive
from core.errors import Refusal
from core.imports.choosing import choices_from
from core.tables.source import Source
from experiments.services import study
from modelling.science.validation.recipes import Selection
from modelling.services.features import preparing
from modelling.services.reproduction import reaction_tutorial, ze41_paper

REACTION_HEADER = ("recipe", "split", "n", "rmse", "mae", "q2", "spearman", "published_q2_on_sn2")


class Command(Base):
    help = "Repeat a published study, and print our figures beside its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", choices=[*study.STUDIES, "reactions"], type=str.lower)
        parser.add_argument("file", type=Path, nargs="?", help="for reactions: a file as import_reactions takes it")
        parser.add_argument("--value", metavar="COLUMN", help="for reactions: the heading of the values")
        add_choices(parser)
        parser.add_argument("--quick", action="store_true", help="leave out the robustness study, which takes minutes")
        parser.add_argument("--pool", default=Selection.pool, help="the robustness study's descriptors; default: open")
        parser.add_argument("--seeds", type=positive, default=Selection.seeds, help="its runs on each fold")
        parser.add_argument("--seed", type=natural, default=0)

    def handle(self, *, study: str, file: Path | None, value: str | None, **options: Any) -> None:
        if study == "reactions" and file and value:
            self.reactions(file, value, **options)
        elif study == "reactions" or file or value:
            raise Refusal("Call it as `reproduce ze41`, or as `reproduce reactions FILE --value COLUMN`.")
        else:
            self.ze41(**options)

    def reactions(self, file: Path, value: str, *, seed: int, **options: Any) -> None:
        open_input(file).close()
        loaded = reaction_tutorial.read(Source(file, file.name, choices_from(options)), value)
        for place, reason in loaded.rejected.items():
            self.note(f"{place}: {reason}")
        self.note(
            f"Of {loaded.total:,} rows, {len(loaded.rejected):,} are rejected and {loaded.repeats:,} repeat another. "
            f"The other {len(loaded.rows):,} hold {len({row.group for row in loaded.rows}):,} transformations."
        )
        preparing.check_size(len(loaded.rows))
        published = reaction_tutorial.PUBLISHED_Q2
        lines = (
            (recipe, split, one.n, one.rmse, one.mae, one.q2, one.spearman, published.get((recipe, split)))
            for recipe, split, one in reaction_tutorial.validations(loaded.rows, seed, self.progress, self.note)
        )
        self.table(REACTION_HEADER, lines, flush=True)

    def ze41(self, *, quick: bool, pool: str, seeds: int, seed: int, **options: Any) -> None:
        more = () if quick else ze41_paper.robustness(Selection(pool, seeds=seeds, seed=seed), self.progress)
        self.table(ze41_paper.HEADER, map(astuple, chain(ze41_paper.blind_test(seed), more)), flush=True)
