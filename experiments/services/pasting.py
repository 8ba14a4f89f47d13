"""Reads a block that is pasted into the grid. Its headings, if it has any, are matched as those of a file are."""

import csv
import io
from collections import Counter
from dataclasses import dataclass

from core.errors import Refusal
from core.tables.choices import Choices
from core.tables.columns import count_known
from core.tables.rows import Layout, Row, rows
from core.tables.table import Record, Table
from experiments.services import components, grid, run_columns
from registry.services.naming import COLUMNS as COLUMNS_NAMING


@dataclass(frozen=True)
class PastedBlock:
    # The grid's name for each column, or None if the block has no headings and is pasted where the cursor is.
    columns: list[str] | None
    rows: list[list[str]]
    remark: str = ""


def read(text: str) -> PastedBlock:
    try:
        lines = [[" ".join(cell.split()) for cell in line] for line in csv.reader(io.StringIO(text), delimiter="\t")]
    except csv.Error as error:
        raise Refusal("It is not a block of cells.") from error
    if not 0 < len(lines) <= grid.MOST_ROWS + 1:
        raise Refusal(f"The grid takes from 1 to {grid.MOST_ROWS:,} rows: import a file for more.")
    width = max(map(len, lines))
    first, *rest = lines = [line + [""] * (width - len(line)) for line in lines]
    return _below_headings(first, rest) if _is_header(first) else PastedBlock(None, lines)


def _is_header(cells: list[str]) -> bool:
    """Flasks are often labelled `M` or `V`, which are also the shortest headings."""
    filled = [cell for cell in cells if cell]
    return 2 * count_known(run_columns.COLUMNS, [cell for cell in filled if len(cell) > 1]) >= max(
        len(filled), 1
    ) and not any(cell[0].isdigit() for cell in filled)


def _below_headings(headings: list[str], lines: list[list[str]]) -> PastedBlock:
    headings = [heading or f"column {place}" for place, heading in enumerate(headings, 1)]
    if twice := [heading for heading, count in Counter(headings).items() if count > 1]:
        raise Refusal(f"Two columns are headed '{twice[0]}'.")
    if not lines:
        raise Refusal("The block has only headings.")
    table = Table(headings, lambda: (Record(dict(zip(headings, line, strict=True)), "") for line in lines), "\t")
    layout = Layout.of(table, run_columns.COLUMNS, Choices())
    if doubts := [doubt for doubt in layout.doubts if doubt.column in grid.HEADINGS]:
        raise Refusal(f"{doubts[0].question} Change its heading, or paste the block without it.")
    # The grid has one cell for all the ways to name a compound.
    naming = [name for name in ("compound", "name", "cas", "smiles", "inchi", "iupac") if name in layout.matches]
    sources = {name: name for name in layout.matches if name in grid.HEADINGS} | dict(
        zip(["compound"], naming, strict=False)
    )
    found = [[_cell_of_all(row, name, source) for name, source in sources.items()] for row in rows(table, layout)]
    if (
        "flask" in sources
        and (labels := [row[list(sources).index("flask")].casefold() for row in found])
        and len(set(labels)) < len(labels)
    ):
        raise Refusal("A flask stands on several rows. For curves, import a file.")
    used = {
        heading
        for source in sources.values()
        for heading in (layout.matches[source].heading, layout.matches[source].unit_heading)
    }
    used |= {one.heading for name, one in layout.matches.items() if name[-1].isdigit()}
    unused = [heading for at, heading in enumerate(headings) if heading not in used and any(line[at] for line in lines)]
    remark = f"Not pasted, since the grid has no such column: {', '.join(unused)}." if unused else ""
    return PastedBlock(list(sources), found, remark)


def _cell_of_all(row: Row, name: str, source: str) -> str:
    """The grid has one cell for all components of a mixture."""
    further = list(components.further_rows(row)) if name in grid.SOLUTION else []
    if name == "compound":
        others = [next(filter(None, (part.given(column.name) for column in COLUMNS_NAMING))) for part in further]
    else:
        others = [_cell(part, name) if name in part.layout.matches else "" for part in further]
    return " + ".join([_cell(row, source), *others])


def _cell(row: Row, name: str) -> str:
    """The cell's text, converted to the grid's unit."""
    if not row.layout.matches[name].column.units or not row.given(name):
        return row.text(name)
    try:
        value, unit = row.measure(row.layout.matches[name])
        return f"{value:.12g} g/L" if unit and unit.by_mass else f"{value:.12g}"
    except Refusal as refusal:
        raise Refusal(f"Row {row.number}: {refusal}") from None
