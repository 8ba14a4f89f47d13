"""What a sheet shows besides its values, which calamine does not tell: units, merged cells and empty formulas."""

import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from core.errors import Refusal

BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_UNIT = re.compile(r"%|[^\W\d_][\w/ %]*|°\w")
_FORMULA_OR_MERGE = re.compile(rb"[<:](?:f[ >]|mergeCell )")


class Suffix(NamedTuple):
    """How a number is shown: times this factor, and followed by this text."""

    factor: int
    text: str


class MergedCells(NamedTuple):
    """Counted from 0, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int


PERCENT = Suffix(100, "%")


@dataclass
class Looks:
    # By row and column.
    suffixes: dict[tuple[int, int], Suffix] = field(default_factory=dict)
    merges: list[MergedCells] = field(default_factory=list)
    # The first cell with a formula that was never calculated.
    uncalculated: str = ""


def of_workbook(path: Path) -> dict[str, Looks]:
    """The looks of each sheet, by its name."""
    if not zipfile.is_zipfile(path):
        return _of_xls(path)
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.bin" in archive.namelist():
            raise Refusal("A binary workbook (XLSB) cannot be read: save it as XLSX.")
        return _of_ods(archive.open("content.xml")) if "content.xml" in archive.namelist() else _of_xlsx(archive)


def suffix_of(number_format: str) -> Suffix | None:
    """`0%` shows a hundred times the value. `0\\%` and `0" mM"` only add text."""
    pieces = re.findall(r'"[^"]*"|\\.|[_*].|\[[^]]*]|General|.', number_format)
    pieces = pieces[: pieces.index(";")] if ";" in pieces else pieces
    if "%" in pieces:
        return PERCENT
    digits = [at for at, piece in enumerate(pieces) if piece in ("0", "#", "?", "General")]
    after = pieces[digits[-1] + 1 :] if digits else []
    return _unit("".join(piece.strip('"\\') for piece in after if piece[0] in '"\\ /'))


def _unit(text: str) -> Suffix | None:
    text = text.strip()
    return Suffix(1, text if text == "%" else f" {text}") if _UNIT.fullmatch(text) else None


def _elements(content: IO[bytes], *names: str) -> Iterator[tuple[str, Element]]:
    """Each as it ends, whatever its namespace. It is emptied afterwards."""
    for _, element in ElementTree.iterparse(content):
        if (name := element.tag.rpartition("}")[2]) in names:
            yield name, element
            element.clear()


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _of_xlsx(archive: zipfile.ZipFile) -> dict[str, Looks]:
    parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}

    def tree(name: str) -> Element:
        return ElementTree.fromstring(archive.read(parts[name]) if name in parts else b"<none/>")

    styles, book = tree("xl/styles.xml"), tree("xl/workbook.xml")
    formats = BUILT_IN_FORMATS | {
        one.get("numFmtId", ""): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    by_style = enumerate(formats.get(one.get("numFmtId", ""), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    suffixes = {str(style): suffix for style, code in by_style if (suffix := suffix_of(code))}
    # Programs that cannot calculate ask for this, and some write 0 for every formula.
    zero_is_empty = any(one.get("fullCalcOnLoad") in ("1", "true") for one in book.iterfind("{*}calcPr"))
    targets = {one.get("Id"): one.get("Target", "") for one in tree("xl/_rels/workbook.xml.rels")}
    found = {}
    for sheet in map(_attributes, book.iterfind("{*}sheets/{*}sheet")):
        part = parts.get("xl/" + targets.get(sheet.get("id"), "").lower().removeprefix("/").removeprefix("xl/"))
        if part and (suffixes or _has_formula_or_merge(archive.open(part))):
            found[sheet["name"]] = _of_xlsx_sheet(archive.open(part), suffixes, zero_is_empty)
    return found


def _has_formula_or_merge(content: IO[bytes]) -> bool:
    """Searching the bytes is twenty times as fast as parsing them."""
    tail = b""
    while block := content.read(1 << 20):
        if _FORMULA_OR_MERGE.search(tail + block):
            return True
        tail = block[-20:]
    return False


def _of_xlsx_sheet(content: IO[bytes], suffixes: dict[str, Suffix], zero_is_empty: bool) -> Looks:
    found, row = Looks(), -1
    for name, element in _elements(content, "row", "mergeCell"):
        if name == "mergeCell":
            first, _, last = element.get("ref", "").partition(":")
            found.merges.append(MergedCells(*_position(first), *_position(last or first)))
            continue
        row = int(element.get("r", row + 2)) - 1
        for place, cell in enumerate(element):
            if not len(cell):
                continue
            if suffix := suffixes.get(cell.get("s", "0")):
                found.suffixes[_position(cell.attrib["r"]) if "r" in cell.attrib else (row, place)] = suffix
            if cell[0].tag.endswith("}f") and not found.uncalculated:
                value = cell.findtext("{*}v")
                if (not value and cell.get("t") not in ("str", "inlineStr")) or (value == "0" and zero_is_empty):
                    found.uncalculated = cell.get("r", f"in row {row + 1}")
    return found


def _position(reference: str) -> tuple[int, int]:
    """`B3` is row 2 and column 1."""
    letters = reference.rstrip("0123456789")
    column = sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
    return int(reference.removeprefix(letters)) - 1, column - 1


def _of_ods(content: IO[bytes]) -> dict[str, Looks]:
    found, looks, row = {}, Looks(), 0
    for name, element in _elements(content, "table-row", "table"):
        if name == "table":
            found[_attributes(element).get("name", "")] = looks
            looks, row = Looks(), 0
            continue
        rows, column = range(row, row + int(_attributes(element).get("number-rows-repeated", 1))), 0
        for cell in element:
            about = _attributes(cell)
            columns = range(column, column + int(about.get("number-columns-repeated", 1)))
            if suffix := _ods_suffix(about.get("value-type", ""), cell.findtext("{*}p") or ""):
                looks.suffixes |= {(down, across): suffix for down in rows for across in columns}
            height, width = (int(about.get(f"number-{what}-spanned", 1)) for what in ("rows", "columns"))
            if height * width > 1:
                looks.merges.append(MergedCells(row, column, row + height - 1, column + width - 1))
            if "formula" in about and "value-type" not in about and not len(cell):
                looks.uncalculated = looks.uncalculated or f"in row {row + 1}"
            column = columns.stop
        row = rows.stop
    return found


def _ods_suffix(kind: str, shown: str) -> Suffix | None:
    if kind == "percentage":
        return PERCENT
    return _unit(re.sub(r"^[-−+]?[\d.,\s]+([eE][-+]?\d+)?", "", shown)) if kind == "float" else None


def _of_xls(path: Path) -> dict[str, Looks]:
    import xlrd

    with Path(os.devnull).open("w") as unread:
        book = xlrd.open_workbook(path, unread, formatting_info=True, ragged_rows=True, ignore_workbook_corruption=True)
    suffixes = [suffix_of(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
    found = {}
    for sheet in book.sheets():
        cells = ((row, column) for row in range(sheet.nrows) for column in range(sheet.row_len(row)))
        found[sheet.name] = Looks(
            {cell: suffix for cell in cells if (suffix := suffixes[sheet.cell_xf_index(*cell)])},
            [MergedCells(top, left, bottom - 1, right - 1) for top, bottom, left, right in sheet.merged_cells],
        )
    return found
