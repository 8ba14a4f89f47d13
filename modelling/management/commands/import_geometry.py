from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File

from core.commands import Command as Base
from core.commands import open_input
from modelling.services.features import matrices
from registry.services import lookup


class Command(Base):
    help = "Use your own geometry of a compound, from an XYZ or SDF file, in place of the one from xTB."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--compound", required=True, help="its id, name, CAS number or SMILES")

    def handle(self, *, file: Path, compound: str, **options: Any) -> None:
        found = lookup.compound(compound)
        with open_input(file) as content:
            matrices.supply_geometry(compound=found, file=File(content, file.name))
        self.table(["compound", "geometry"], [(found.code, file.name)])
