from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_values
from core.names import named
from experiments.models import Assay
from modelling.blind_forms import LandscapeForm
from modelling.services.discovery import landscapes


class Command(Base):
    help = "Draw an assay's landscape, and print its points."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        add_form(parser, LandscapeForm)

    def handle(self, *, assay: str, **options: Any) -> None:
        given: dict[str, Any] = form_values(LandscapeForm, options) | {"assay": named(Assay, assay)}
        landscape = self.run_job(lambda: landscapes.request_landscape(**given))
        self.table(landscapes.HEADER, landscapes.table(landscape))
