from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_values
from core.names import named
from experiments.models import Assay
from modelling.blind_forms import RankingForm
from modelling.services.discovery import rankings


class Command(Base):
    help = "Predict every compound of a catalogue, and print them with its own columns, the best first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        add_form(parser, RankingForm)

    def handle(self, *, assay: str, **options: Any) -> None:
        given: dict[str, Any] = form_values(RankingForm, options) | {"assay": named(Assay, assay)}
        ranking = self.run_job(lambda: rankings.request_ranking(**given))
        self.table(*rankings.table(ranking, rankings.rows_of(ranking)))
