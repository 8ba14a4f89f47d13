from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from registry.services import solvents


class Command(Base):
    help = "Give a solvent another name, by which files may call it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("solvent", help="any name that it has")
        parser.add_argument("synonym")

    def handle(self, *, solvent: str, synonym: str, **options: Any) -> None:
        stored = solvents.add_synonym(name=solvent, synonym=synonym)
        self.table(["solvent", "synonyms"], [(stored.name, " | ".join(stored.synonyms))])
