from argparse import ArgumentParser
from typing import Any

from core.commands import positive
from experiments.models import Assay
from modelling.management.archives import ArchiveCommand
from modelling.services.archives import exporting
from modelling.services.archives.crate import Crate
from modelling.services.training import promotion


class Command(ArchiveCommand):
    help = "Write a model's training data and validation as an archive that anybody can verify."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--model", type=positive, metavar="VERSION", help="default: the current one")

    def crate(self, assay: Assay, options: dict[str, Any]) -> Crate:
        return exporting.of_model(promotion.model_of(assay, options["model"]))
