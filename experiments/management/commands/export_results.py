from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.names import named
from experiments.models import Assay
from experiments.services import results


class Command(Base):
    help = "Print an assay's results, measured and reported."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)

    def handle(self, *, assay: str, **options: Any) -> None:
        self.table(results.HEADER, results.table(named(Assay, assay).results.all()))
