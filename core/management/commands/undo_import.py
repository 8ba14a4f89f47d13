from argparse import ArgumentParser
from typing import Any

from core import imports
from core.commands import Command as Base
from core.commands import add_form, form_values, positive
from core.errors import Refusal
from core.imports.undoing import UndoForm
from core.models import Import


class Command(Base):
    help = "Take back what an import made, unless something has since been built on it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", type=positive, help="The import's number, which it printed when it loaded.")
        add_form(parser, UndoForm)

    def handle(self, *, number: int, **options: Any) -> None:
        if (upload := Import.objects.filter(id=number).first()) is None:
            raise Refusal(f"There is no import {number}.")
        self.run_job(lambda: imports.request_undo(upload=upload, **form_values(UndoForm, options)))
