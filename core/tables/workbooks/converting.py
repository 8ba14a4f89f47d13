"""The process that turns a workbook into lines of JSON: each sheet's rows in batches, and then the sheet itself."""

import json
import resource
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from core.errors import Refusal
from core.tables import limits
from core.tables.workbooks import looks
from core.tables.workbooks.looks import Looks, Suffix

# The process may take this much, and a multiple of the workbook's unpacked size.
LEAST_MEMORY_MB, MEMORY_PER_BYTE = 900, 10
BATCH_ROWS = 500
# Day 0 of Excel's two calendars, by the year into which a time past midnight falls.
EPOCHS = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}


def convert(path: Path, name: str) -> Iterator[Any]:
    _limit_memory(path, name)
    with path.open("rb") as content:
        book = CalamineWorkbook.from_filelike(content)
    shown = looks.of_workbook(path)
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        own, batch, width = shown.get(about.name, Looks()), [], 0
        for number, cells in _rows(book.get_sheet_by_name(about.name, load_merged_cells=False), own):
            if sum(map(len, cells)) > limits.LONGEST_RECORD:
                raise Refusal(f"Row {number} of {name} has more than {limits.LONGEST_RECORD:,} characters.")
            width = max(width, len(cells))
            batch.append((number, cells))
            if len(batch) == BATCH_ROWS:
                yield batch
                batch = []
        yield batch
        fault = own.uncalculated and (
            f"The cell {own.uncalculated} of {name} holds a formula without its value: "
            "open the workbook in Excel or LibreOffice, and save it again."
        )
        yield {"name": about.name, "hidden": about.visible != SheetVisibleEnum.Visible, "width": width, "fault": fault}


def _limit_memory(path: Path, name: str) -> None:
    packed = unpacked = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
    limits.check_unpacked(name, packed, unpacked, limits.LARGEST_WORKBOOK_MB)
    most = LEAST_MEMORY_MB * 10**6 + MEMORY_PER_BYTE * unpacked
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _rows(sheet: Any, shown: Looks) -> Iterator[tuple[int, list[str]]]:
    """A merged cell's text stands in each cell that it covers."""
    if sheet.start is None:
        return
    left, right = sheet.start[1], sheet.end[1]
    starting = defaultdict(list)
    for merge in shown.merges:
        starting[merge.top].append(merge)
    covering: list[tuple[looks.MergedCells, str]] = []
    for row, values in enumerate(sheet.iter_rows(preserve_errors=True)):
        if values.count("") == len(values):
            continue
        cells = [""] * left + [_text(value, shown.suffixes.get((row, at))) for at, value in enumerate(values, left)]
        covering = [(merge, text) for merge, text in covering if merge.bottom >= row]
        covering += [(merge, cells[merge.left]) for merge in starting.get(row, ()) if merge.left <= right]
        for merge, text in covering:
            for at in range(merge.left, min(merge.right, right) + 1):
                cells[at] = text
        while cells and not cells[-1]:
            cells.pop()
        yield row + 1, cells


def _text(value: Any, suffix: Suffix | None) -> str:
    match value:
        case str():
            return value.replace("\r\n", "\n").replace("\0", "")
        case bool():
            return str(value)
        case int() | float():
            return f"{value * suffix.factor:.12g}{suffix.text}" if suffix else f"{value:.15g}"
        case CellError():
            return value.value
        case time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return _moment(value if isinstance(value, datetime) else datetime.combine(value, time()))


def _moment(moment: datetime) -> str:
    if moment.year in EPOCHS and moment.month == 1:
        return _text(moment - EPOCHS[moment.year], None)
    return date.isoformat(moment) if moment.time() == time() else moment.isoformat()


def main(path: str, name: str) -> None:
    try:
        for line in convert(Path(path), name):
            print(json.dumps(line))
    except MemoryError:
        raise
    except Refusal as refusal:
        print(json.dumps({"refusal": str(refusal)}))
    except PasswordError:
        print(json.dumps({"refusal": f"{name} is protected by a password: save a copy without one."}))
    except Exception as error:  # a damaged workbook can fail in any of four libraries
        if "Cell limit" in str(error):
            raise
        print(json.dumps({"refusal": f"{name} is not a whole XLSX, XLS or ODS workbook."}))


if __name__ == "__main__":
    main(*sys.argv[1:])
