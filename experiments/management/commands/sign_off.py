from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from core.commands import Command as Base
from core.errors import Refusal
from core.names import named
from experiments.models import Assay
from experiments.services import bench


class Command(Base):
    help = "Sign experiments off, which locks them and lets datasets and blind tests use their results."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="+", metavar="EXPERIMENT")
        parser.add_argument("--assay", required=True)
        parser.add_argument("--reopen", metavar="REASON", help="unlock them instead")

    @transaction.atomic
    def handle(self, *, names: list[str], assay: str, reopen: str | None, **options: Any) -> None:
        for name in names:
            if not (experiment := named(Assay, assay).experiments.filter(name__iexact=name).first()):
                raise Refusal(f"{assay} has no experiment named '{name}'.")
            if reopen is None:
                bench.sign_off(experiment=experiment)
            else:
                bench.reopen(experiment=experiment, reason=reopen)
        self.table(["experiment", "signed_off"], [(name, reopen is None) for name in names])
