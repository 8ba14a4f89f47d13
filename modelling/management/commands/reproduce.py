from argparse import ArgumentParser
from dataclasses import astuple
from itertools import chain
from typing import Any

from core.commands import Command as Base
from core.commands import natural, positive
from experiments.services import study
from modelling.learners.recipes import Selection
from modelling.services import reproduction


class Command(Base):
    help = "Repeat a published study, and print our figures beside its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", choices=study.STUDIES, type=str.lower)
        parser.add_argument("--quick", action="store_true", help="leave out the robustness study, which takes minutes")
        parser.add_argument("--pool", default=Selection.pool, help="the robustness study's descriptors; default: open")
        parser.add_argument("--seeds", type=positive, default=Selection.seeds, help="its runs on each fold")
        parser.add_argument("--seed", type=natural, default=0)

    def handle(self, *, quick: bool, pool: str, seeds: int, seed: int, **options: Any) -> None:
        more = () if quick else reproduction.robustness(Selection(pool, seeds=seeds, seed=seed), self.progress)
        self.table(reproduction.HEADER, map(astuple, chain(reproduction.blind_test(seed), more)), flush=True)
