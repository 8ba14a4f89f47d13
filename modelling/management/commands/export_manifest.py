from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import positive
from core.names import named
from experiments.models import Assay
from modelling.services.blind_tests import lifecycle, manifests


class Command(Base):
    help = "Print a blind test's latest manifest, to deposit before measuring."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        parser.add_argument("--round", type=positive, required=True)

    def handle(self, *, assay: str, **options: Any) -> None:
        manifest = manifests.of(lifecycle.of_round(named(Assay, assay), options["round"]))[-1]
        self.stdout.write(manifest.content, ending="")
        self.note(f"Its SHA-256 digest is {manifest.digest}.")
