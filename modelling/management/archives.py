"""What the commands that write an archive share."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core.commands import Command
from core.errors import Refusal
from core.names import named
from experiments.models import Assay
from modelling.services.archives.crate import Crate


class ArchiveCommand(Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the ZIP file to write")
        parser.add_argument("--assay", required=True)

    def crate(self, assay: Assay, options: dict[str, Any]) -> Crate:
        raise NotImplementedError

    def handle(self, *, file: Path, assay: str, **options: Any) -> None:
        crate = self.crate(named(Assay, assay), options)
        try:
            file.write_bytes(b"".join(crate.zipped()))
        except OSError as error:
            raise Refusal(f"Cannot write {file}: {error.strerror}.") from error
        self.table(["file", "holds"], [(path, description) for path, (description, _) in crate.files.items()])
