from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from django import forms

from core.errors import Refusal
from core.forms import cleaned
from core.tables.columns import Column, count_known
from core.tables.reading import Source, Table, read_table
from core.tables.rows import Layout, Row

Parsed = TypeVar("Parsed")


class Status(StrEnum):
    NEW = "new"
    EXISTING = "existing"
    REJECTED = "rejected"
    SKIPPED = "skipped"  # a good row in a file that was not loaded


@dataclass(frozen=True)
class RowOutcome:
    status: Status
    message: str = ""
    compound: str = ""


class Importer(ABC, Generic[Parsed]):
    """What is particular to one kind of file: its columns, a row parser and a bulk writer."""

    kind: ClassVar[str]
    permission: ClassVar[str]
    columns: ClassVar[Sequence[Column]]
    # The file needs at least one of these columns.
    one_of: ClassVar[Sequence[str]] = ()
    # Whether one bad row holds back the whole file, unless the user chooses otherwise.
    all_or_nothing: ClassVar[bool] = True
    # Turns a row into what `write` takes, or raises Refusal. It touches no database, and for `on_all_cores` it is
    # importable without Django.
    parse: Callable[[Row], Parsed]
    on_all_cores: ClassVar[bool] = False

    # Whether it makes use of the headings that match no column.
    takes_other_columns: bool = True

    class Options(forms.Form):
        """The choices that come with a file. The admin, REST and the command all take them from here."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = cleaned(self.Options(options))

    def read(self, source: Source) -> Table:
        return read_table(source, partial(count_known, self.columns))

    def layout(self, table: Table, chosen: Mapping[str, str]) -> Layout:
        return Layout.of(table, self.columns, chosen)

    def check(self, layout: Layout) -> None:
        for needed in [*([column.name] for column in self.columns if column.required), self.one_of]:
            if needed and not any(name in layout.matches for name in needed):
                raise Refusal(f"The file has no column headed {' or '.join(needed)}: rename or choose one.")

    @abstractmethod
    def write(self, batch: Sequence[tuple[Row, Parsed]]) -> Iterable[RowOutcome]:
        """Stores the rows, inside a transaction, and gives one outcome for each."""

    def finish(self) -> list[str]:
        """Runs once, after the last batch of a file that loads. Returns remarks on the file as a whole."""
        return []


IMPORTERS: dict[str, type[Importer[Any]]] = {}

ImporterClass = TypeVar("ImporterClass", bound=type[Importer[Any]])


def register(importer: ImporterClass) -> ImporterClass:
    IMPORTERS[importer.kind] = importer
    return importer
