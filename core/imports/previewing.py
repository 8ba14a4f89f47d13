"""How a file would be read, without storing anything."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from core import files
from core.errors import Refusal
from core.imports.importer import IMPORTERS, Importer
from core.imports.opening import open_table
from core.models import Import
from core.tables.choices import Choices, Doubt
from core.tables.columns import Column
from core.tables.rows import Layout, Row, first_rows
from core.tables.source import Source
from core.tables.table import Table

PREVIEW_ROWS = 20


@dataclass(frozen=True)
class PreviewedRow:
    row: Row
    # Each value as it will be stored, by its label.
    stored: dict[str, Any]
    problem: str = ""


@dataclass
class Preview:
    """As far as the file could be read."""

    choices: Choices
    columns: Sequence[Column]
    # Each sheet that holds anything, and whether it is hidden.
    sheets: dict[str, bool] = field(default_factory=dict)
    encoding: str = ""
    table: Table | None = None
    layout: Layout | None = None
    doubts: list[Doubt] = field(default_factory=list)
    rows: list[PreviewedRow] = field(default_factory=list)
    # What will be created or extended, and what else the user should know.
    plan: list[str] = field(default_factory=list)
    problem: str = ""

    @property
    def may_load(self) -> bool:
        return not self.problem and not self.doubts


def preview(upload: Import, *, choices: Choices | None = None, options: dict[str, Any] | None = None) -> Preview:
    seen = Preview(choices or upload.chosen, IMPORTERS[upload.kind].columns)
    with files.on_disk(upload.file) as path:
        try:
            importer = IMPORTERS[upload.kind](upload.options if options is None else options)
            _fill(seen, importer, Source(path, upload.file.name, seen.choices))
        except Refusal as refusal:
            seen.problem = str(refusal)
    return seen


def _fill(seen: Preview, importer: Importer[Any], source: Source) -> None:
    seen.columns = importer.columns
    if source.is_workbook:
        seen.sheets = {sheet.name: sheet.hidden for sheet in source.sheets if sheet.width}
    opened = open_table(importer, source)
    table = seen.table = opened.table
    seen.choices, seen.encoding = opened.choices, "" if source.is_workbook else opened.source.encoding
    layout = seen.layout = importer.layout(table, opened.choices)
    seen.doubts = list(layout.doubts)
    if seen.doubts and importer.wanted.missing(layout.matches):
        return
    importer.check(layout)
    rows = first_rows(table, layout)
    seen.doubts += importer.doubts(rows)
    if not seen.doubts:
        seen.plan = [*filter(None, [opened.remark]), *table.remarks, *importer.plan(rows)]
        seen.plan += filter(None, [importer.about_unused(layout, table)])
        seen.rows = [_previewed(importer, row) for row in rows[:PREVIEW_ROWS]]


def _previewed(importer: Importer[Any], row: Row) -> PreviewedRow:
    try:
        if row.fault:
            raise Refusal(row.fault)
        return PreviewedRow(row, importer.as_stored(row, importer.parse(row)))
    except Refusal as refusal:
        return PreviewedRow(row, {}, str(refusal))
