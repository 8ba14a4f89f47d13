from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.names import named
from experiments.models import Assay
from modelling.services.training import promotion


class Command(Base):
    help = "Make the model before an assay's current one current again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)

    def handle(self, *, assay: str, **options: Any) -> None:
        earlier = promotion.roll_back(model=promotion.model_of(named(Assay, assay)))
        self.table(["version", "recipe"], [(earlier.version, earlier.recipe)])
