from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.names import named
from experiments.models import Assay
from modelling.services.features import matrices
from modelling.services.features.computing import Store
from registry.models import Catalogue, Compound


class Command(Base):
    help = "Print the descriptors of an assay's or a catalogue's compounds, computing and storing what is missing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--assay")
        source.add_argument("--catalogue")
        parser.add_argument("--pool", default="open", help="open, 2d, dft, a family or an imported table")
        parser.add_argument("--retry", action="store_true", help="try again the compounds that failed before")

    def handle(self, *, assay: str | None, catalogue: str | None, pool: str, retry: bool, **options: Any) -> None:
        listed: Any = named(Assay, assay).results if assay else named(Catalogue, catalogue or "").entries
        compounds = list(Compound.objects.filter(id__in=listed.values("compound")).order_by("id"))
        structures, names = [compound.smiles for compound in compounds], matrices.names_in(pool)
        if retry:
            Store(list(matrices.method_versions(names))).forget_failures(structures)
        table = matrices.matrix(structures, names, self.progress.part(0, 1, "Computing descriptors"))
        lines = (
            (compound.code, compound.name, compound.smiles, table.failures.get(row), *table.values[row].tolist())
            for row, compound in enumerate(compounds)
        )
        self.table(["compound", "name", "smiles", "message", *names], lines)
