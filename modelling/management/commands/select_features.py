from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_values
from core.names import named
from experiments.models import Assay
from modelling.forms import SelectionForm
from modelling.services.datasets import freezing
from modelling.services.training import selection


class Command(Base):
    help = "Freeze an assay's results, vote on descriptors, and store the winning group as a feature set."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        add_form(parser, SelectionForm)

    def handle(self, *, assay: str, **options: Any) -> None:
        settings = form_values(SelectionForm, options)
        dataset = freezing.freeze(assay=named(Assay, assay))
        feature_set = self.run_job(lambda: selection.request_selection(dataset=dataset, **settings))
        self.table(["features", "share"], [(";".join(group), share) for group, share in feature_set.vote["groups"]])
