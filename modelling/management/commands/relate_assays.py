from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_values
from core.names import named
from experiments.models import Assay
from modelling.forms import RelationsForm
from modelling.kinds.compounds import related
from modelling.services.datasets import agreement


class Command(Base):
    help = "List the assays that an assay's models learn from, with their agreement, or change them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        add_form(parser, RelationsForm)

    def handle(self, *, assay: str, **options: Any) -> None:
        target = named(Assay, assay)
        related.change(assay=target, **form_values(RelationsForm, options))
        self.table(agreement.HEADER, [list(vars(one).values()) for one in agreement.of(target)])
