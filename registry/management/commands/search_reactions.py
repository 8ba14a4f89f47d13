from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import positive
from registry.services import reaction_search


class Command(Base):
    help = "Search the reactions. A query is a structure on either side, or reactants>>products."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query")
        parser.add_argument("--mode", choices=reaction_search.MODES, default="any")
        parser.add_argument("--limit", type=positive, default=reaction_search.ALL, help="default: all hits")

    def handle(self, *, query: str, mode: str, limit: int, **options: Any) -> None:
        hits = reaction_search.page({"q": query, "mode": mode}, limit=limit)
        self.table(reaction_search.HEADER, reaction_search.table(hits))
