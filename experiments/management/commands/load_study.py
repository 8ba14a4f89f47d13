from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from experiments.services import study


class Command(Base):
    help = "Load a published study's results. Loading it again adds nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", choices=study.STUDIES, type=str.lower)

    def handle(self, **options: Any) -> None:
        assay = study.load_study(options["study"])
        self.table(["assay", "results"], [(assay.name, assay.results.count())])
