"""Reads an import's file under the user's choices, and under those remembered for its headings."""

from dataclasses import dataclass, replace
from typing import Any

from core.imports.importer import Importer
from core.models import Import
from core.tables import matching
from core.tables.choices import Choices
from core.tables.source import Source
from core.tables.table import Table

IMPORTS_RECALLED = 200


@dataclass(frozen=True)
class Opened:
    source: Source
    table: Table
    # The user's own, and those remembered.
    choices: Choices
    remark: str = ""


def open_table(importer: Importer[Any], source: Source) -> Opened:
    earlier = Import.objects.filter(kind=importer.kind, loaded=True, undone_at=None).exclude(headings=[])
    if source.choices.afresh:
        earlier = earlier.none()
    by_hand = earlier.filter(choices__has_any_keys=["header_row", "separator", "sheets"])[:IMPORTS_RECALLED]
    wanted = replace(importer.wanted, familiar=set(map(tuple, by_hand.values_list("headings", flat=True))))
    table = importer.read(source, wanted)
    last = earlier.filter(headings=table.headings).first()
    if last is None:
        return Opened(source, table, source.choices)
    choices = matching.with_remembered(importer.columns, table, source.choices, last.chosen)
    if (encoding := last.chosen.encoding) and not choices.encoding and not source.is_workbook:
        source = replace(source, usual_encoding=encoding)
        table = importer.read(source, wanted)
        choices = replace(choices, encoding=encoding) if source.encoding == encoding else choices
    remark = f"The choices that were made for {last} (import {last.id}) are used again."
    return Opened(source, table, choices, remark if choices != source.choices else "")
