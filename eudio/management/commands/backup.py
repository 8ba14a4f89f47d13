from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core.commands import Command as Base
from eudio.backups import writing


class Command(Base):
    help = "Write the whole database to a file, whether or not the site is up. The file holds password hashes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="such as lab.sql.gz; only a backup of this lab is replaced")

    def handle(self, *, file: Path, **options: Any) -> None:
        writing.write(file, self.progress.part(0, 1, "Backing up"))
        self.table(["file", "bytes"], [(file, file.stat().st_size)])
