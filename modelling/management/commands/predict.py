from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core.commands import Command as Base
from core.commands import add_choices, open_input, positive
from core.imports.choosing import choices_from
from core.names import named
from core.tables.source import Source
from experiments.models import Assay
from modelling.services.training import predicting, promotion


class Command(Base):
    help = "Predict each row of a file of compounds or reactions, with an 80-percent interval. Nothing is registered."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--assay", required=True)
        parser.add_argument("--model", type=positive, metavar="VERSION", help="default: the current one")
        add_choices(parser)

    def handle(self, *, file: Path, assay: str, model: int | None, **options: Any) -> None:
        open_input(file).close()
        trained = promotion.model_of(named(Assay, assay), model)
        self.table(
            predicting.HEADER,
            list(predicting.predict_file(trained, Source(file, file.name, choices_from(options)), self.progress)),
        )
