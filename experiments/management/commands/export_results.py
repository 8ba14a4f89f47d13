from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.names import named
from experiments.models import Assay
from experiments.services import reaction_results, result_export


class Command(Base):
    help = "Print an assay's results, measured and reported."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)

    def handle(self, *, assay: str, **options: Any) -> None:
        found = named(Assay, assay)
        if found.of_reactions:
            self.table(*reaction_results.table(found.reaction_results.all()))
        else:
            self.table(*result_export.table(found.results.all()))
