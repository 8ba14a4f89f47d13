from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import positive
from core.names import named
from experiments.models import Assay
from modelling.services.training import fitting, promotion


class Command(Base):
    help = "Fit a model again from its record, and print how far its predictions differ. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        parser.add_argument("--model", type=positive, metavar="VERSION", help="default: the current one")

    def handle(self, *, assay: str, model: int | None, **options: Any) -> None:
        trained = promotion.model_of(named(Assay, assay), model)
        self.table(["version", "largest_difference"], [(trained.version, fitting.rebuilt_gap(trained, self.progress))])
