from argparse import ArgumentParser
from typing import Any

from core.commands import positive
from experiments.models import Assay
from modelling.management.archives import ArchiveCommand
from modelling.services.archives import exporting
from modelling.services.archives.crate import Crate
from modelling.services.blind_tests import lifecycle


class Command(ArchiveCommand):
    help = "Write a scored blind test as an archive that anybody can verify."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--round", type=positive, required=True)

    def crate(self, assay: Assay, options: dict[str, Any]) -> Crate:
        return exporting.of_blind_test(lifecycle.of_round(assay, options["round"]))
