"""Runs an importer's row parser over many rows, on all cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from core.errors import Refusal, attempted
from core.parallel import batched, parallel_map
from core.tables.rows import Row

Parsed = TypeVar("Parsed")

BATCH_ROWS = 2000


def parse_rows(
    parse: Callable[[Row], Parsed], rows: Iterable[Row], *, on_all_cores: bool = False
) -> Iterator[list[tuple[Row, Parsed | Refusal]]]:
    """Batches of rows in order, each row with what it parsed to or why it did not."""
    waiting: deque[list[Row]] = deque()

    def remembered() -> Iterator[list[Row]]:
        for batch in batched(rows, BATCH_ROWS):
            waiting.append(batch)
            yield batch

    for answers in (parallel_map if on_all_cores else map)(partial(_parse_batch, parse), remembered()):
        yield list(zip(waiting.popleft(), answers, strict=True))


def _parse_batch(parse: Callable[[Row], Parsed], rows: list[Row]) -> list[Parsed | Refusal]:
    return [Refusal(row.fault) if row.fault else attempted(parse, row) for row in rows]
