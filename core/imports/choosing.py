"""The choices about a file, as a command and the API take them."""

import codecs
from collections.abc import Mapping, Sequence
from typing import Any

from core.errors import Refusal
from core.tables.choices import SEPARATORS, Choices

# By name: what each takes, whether it may be repeated, and what it says.
OPTIONS = {
    "column": ("COLUMN=HEADING", True, "Which heading holds a column. Without a heading, none does."),
    "unit": ("COLUMN=UNIT", True, "The unit of a column's numbers."),
    "ignore": ("HEADING", True, "A heading that holds none of the columns."),
    "sheet": ("NAME", True, "A sheet to read."),
    "header_row": ("NUMBER", False, "As the spreadsheet counts, or 0 if the file has no header."),
    "separator": ("CHARACTER", False, f"Or one of: {', '.join(SEPARATORS)}."),
    "encoding": ("NAME", False, "Such as utf-8, cp1252, cp1250 or gbk."),
}
AFRESH = "Use none of the choices that are remembered for these headings."
LAST_HEADER_ROW = 100_000


def choices_from(given: Mapping[str, Any]) -> Choices:
    return Choices(
        sheets=given.get("sheet") or (),
        header_row=_header_row(str(given.get("header_row") or "")),
        separator=_separator(given.get("separator") or ""),
        encoding=_encoding(given.get("encoding") or ""),
        columns=_pairs(given.get("column") or ()),
        units=_pairs(given.get("unit") or ()),
        ignored=given.get("ignore") or (),
        afresh=bool(given.get("afresh")),
    )


def _pairs(texts: Sequence[str]) -> dict[str, str]:
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in texts)}


def _header_row(text: str) -> int | None:
    if text and not (text.isdecimal() and len(text) < 10 and int(text) <= LAST_HEADER_ROW):
        raise Refusal(f"The header row is a number from 0 to {LAST_HEADER_ROW:,}, not '{text}'.")
    return int(text) if text else None


def _separator(text: str) -> str:
    found = (SEPARATORS | {"\\t": "\t", "space": " "}).get(text.casefold(), text)
    if len(found) > 1 or found in ('"', "\n", "\r", "\0"):
        raise Refusal(f"The separator is one character, or one of {', '.join(SEPARATORS)}.")
    return found


def _encoding(text: str) -> str:
    try:
        "".encode(text or "utf-8")
    except (LookupError, ValueError):
        raise Refusal(f"There is no text encoding named '{text}'.") from None
    return text and codecs.lookup(text).name
