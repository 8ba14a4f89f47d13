from typing import Any

from core.commands import Command as Base
from eudio import examples


class Command(Base):
    help = "Remove the example assay with all that is in it, the starter catalogue, and their unused compounds."

    def handle(self, **options: Any) -> None:
        self.run_job(examples.request_removal)
