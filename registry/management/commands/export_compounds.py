import sys
from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_data
from registry.services import exporting, search


class Command(Base):
    help = "Write all compounds, or the hits of a search, to standard output: a line for each batch."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query", nargs="?", default="")
        parser.add_argument("--mode", choices=search.MODES, default="any")
        parser.add_argument("--type", choices=exporting.FILE_TYPES, default="csv", dest="file_type")
        add_form(parser, search.SearchForm, without=["q", "mode"])

    def handle(self, *, query: str, mode: str, file_type: str, **options: Any) -> None:
        asked = search.Search(form_data(search.SearchForm, options) | {"q": query, "mode": mode})
        sys.stdout.buffer.writelines(exporting.export(asked, file_type))
