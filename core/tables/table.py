"""What every format is read into."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from core.tables import values
from core.tables.choices import Doubt

SAMPLE_ROWS = 2000
SAMPLE_CELLS = 200_000


class Record(NamedTuple):
    """One data record: its cells by heading, and where a person finds it in the file."""

    cells: dict[str, str]
    place: str
    # What is wrong with its shape.
    fault: str = ""


@dataclass(frozen=True)
class Table:
    headings: list[str]
    records: Callable[[], Iterator[Record]]
    # How the file was read. A file whose records name their own fields has none of these.
    separator: str = ""
    header_row: int | None = None
    sheets: Sequence[str] = ()
    remarks: Sequence[str] = ()
    doubts: Sequence[Doubt] = ()

    @cached_property
    def sample(self) -> list[Record]:
        """The first rows, from which Eudio tells how the file writes its numbers and what a column may hold."""
        return list(islice(self.records(), min(SAMPLE_ROWS, max(100, SAMPLE_CELLS // (len(self.headings) or 1)))))

    def filled(self, heading: str) -> list[str]:
        """The sample's cells under the heading, without the empty ones."""
        cells = (record.cells.get(heading, "") for record in self.sample)
        return [cell for cell in cells if cell.lower() not in values.MISSING]
