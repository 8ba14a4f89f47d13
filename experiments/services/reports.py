"""What the importers of reported values share: their other columns, and how they know a repeat."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from core.tables import values
from core.tables.choices import Choices
from core.tables.columns import Column
from core.tables.rows import Row
from core.tables.table import Table
from registry.chemistry.submissions import EXTRA_PREFIX

SOURCE = Column("source", ("references", "reference", "citation", "doi"))


class Reports:
    """Those that an assay has. Two that agree in their identity are one, unless their other columns differ."""

    def __init__(self, stored: Iterable[tuple[Any, ...]]) -> None:
        """Each is an identity, followed by the other columns."""
        self._extras: defaultdict[tuple[Any, ...], list[dict[str, str]]] = defaultdict(list)
        self._drawings: dict[tuple[Any, int], str] = {}
        for *identity, extra in stored:
            self._extras[tuple(map(_as_exported, identity))].append(extra)

    def add(self, identity: Iterable[Any], extra: dict[str, str], drawn_as: str = "") -> bool:
        """Returns whether it is new. Two rows of one file that draw their structure differently are two reports."""
        alike = self._extras[key := tuple(map(_as_exported, identity))]
        for place, other in enumerate(alike):
            agrees = all(other.get(heading, cell).split() == cell.split() for heading, cell in extra.items())
            if agrees and self._drawings.setdefault((key, place), drawn_as) == drawn_as:
                return False
        self._drawings[key, len(alike)] = drawn_as
        alike.append(extra)
        return True


def _as_exported(value: Any) -> Any:
    """So that an export imports back as nothing new."""
    if isinstance(value, str):
        return "" if value != "Na" and value.strip().lower() in values.MISSING else " ".join(value.split())
    return float(f"{value:.10g}") if isinstance(value, float) else value


def for_export(table: Table, choices: Choices, derived: Sequence[str]) -> Choices:
    """An export's other columns have been asked about before, and its derived ones hold nothing of their own."""
    settled = [heading for heading in table.headings if heading.startswith(EXTRA_PREFIX) or heading in derived]
    return replace(choices, ignored=[*choices.ignored, *settled])


def other_columns(row: Row, derived: Sequence[str]) -> dict[str, str]:
    return {key.removeprefix(EXTRA_PREFIX): cell for key, cell in row.extra().items() if key not in derived}
