from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_values
from experiments.forms import NewAssayForm
from experiments.services import assays


class Command(Base):
    help = "Make an assay of compounds, without results."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        add_form(parser, NewAssayForm)

    def handle(self, *, name: str, **options: Any) -> None:
        assay = assays.add_assay(name=name, **form_values(NewAssayForm, options))
        described = (assay.name, assay.material.metal, assay.material.alloy, assay.protocol.name, assay.quantity_label)
        self.table(["assay", "metal", "alloy", "protocol", "quantity", "better"], [(*described, assay.better)])
