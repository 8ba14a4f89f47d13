from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Generic, TypeVar

from django import forms

from core.errors import Refusal
from core.forms import cleaned
from core.tables.choices import Choices, Doubt
from core.tables.columns import Column
from core.tables.reading import Wanted, read_table
from core.tables.rows import Layout, Row
from core.tables.source import Source
from core.tables.table import Table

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
    columns: Sequence[Column]
    # The file needs a column of each of these groups.
    needs: Sequence[Sequence[str]] = ()
    # A workbook's sheets load together if they have one of these columns. None says that they always may.
    sheets_told_apart_by: Sequence[str] | None = ()
    # Whether one bad row holds back the whole file, unless the user chooses otherwise.
    all_or_nothing: ClassVar[bool] = True
    # Turns a row into what `write` takes, or raises Refusal. It touches no database, and for `on_all_cores` it is
    # importable without Django.
    parse: Callable[[Row], Parsed]
    on_all_cores: ClassVar[bool] = False

    # Why such an import cannot be undone, if so.
    final_because: ClassVar[str] = ""

    class Options(forms.Form):
        """The choices that come with a file. The admin, REST and the command all take them from here."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = cleaned(self.Options(options))

    @property
    def wanted(self) -> Wanted:
        return Wanted(self.columns, self.needs, self.sheets_told_apart_by)

    def read(self, source: Source, wanted: Wanted) -> Table:
        return read_table(source, wanted)

    def layout(self, table: Table, choices: Choices) -> Layout:
        return Layout.of(table, self.columns, choices)

    def check(self, layout: Layout) -> None:
        if missing := self.wanted.missing(layout.matches):
            raise Refusal(f"The file has no column headed {' or '.join(missing)}: rename or choose one.")

    def doubts(self, first_rows: Sequence[Row]) -> list[Doubt]:
        """What the file leaves open, given what is stored. It writes nothing."""
        return []

    def plan(self, first_rows: Sequence[Row]) -> list[str]:
        """What loading will create or extend. It writes nothing."""
        return []

    @abstractmethod
    def as_stored(self, row: Row, parsed: Parsed) -> dict[str, Any]:
        """For the preview: the row's values as they will be stored, by label. It writes nothing."""

    def about_unused(self, layout: Layout, table: Table) -> str:
        unused = [heading for heading in layout.others(table.headings) if table.filled(heading)]
        return f"Kept with each row, but not used: {', '.join(unused[:20])}." if unused else ""

    def reading_ahead(self, rows: Iterator[Row]) -> Iterator[Row]:
        """The rows to load. An importer that is not `on_all_cores` may start slow work for them here."""
        return rows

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
