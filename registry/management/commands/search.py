from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_data, positive
from core.errors import Refusal
from registry.services import search


class Command(Base):
    help = "Search the registry."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query")
        parser.add_argument("--mode", choices=search.MODES, default="any", help=f"default: {search.MODES['any']}")
        parser.add_argument(
            "--limit", type=positive, help=f"default: all hits, or the {search.USUAL_NEIGHBOURS} most similar"
        )
        add_form(parser, search.SearchForm, without=["q", "mode"])

    def handle(self, *, query: str, mode: str, limit: int | None, **options: Any) -> None:
        if not query.strip():
            raise Refusal("The query is empty.")
        most = search.USUAL_NEIGHBOURS if mode == "similar" else search.ALL
        hits = search.Search(form_data(search.SearchForm, options) | {"q": query, "mode": mode}).page(0, limit or most)
        self.table(
            ["compound", "smiles", "name", "similarity"],
            [(hit.compound.code, hit.compound.smiles, hit.compound.name, hit.similarity) for hit in hits],
        )
