from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core.commands import Command as Base
from eudio.backups import restoring


class Command(Base):
    help = "Restore a backup into a home, or a database, that has no data yet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        restoring.restore(file, self.progress)
        self.note(f"Restored {file}. Passwords and tokens are those of the backup.")
