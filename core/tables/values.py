"""Numbers and dates as people type them. What could mean two things is refused."""

import math
import re
from collections.abc import Iterable
from datetime import date, datetime
from unicodedata import normalize

from dateutil import parser

from core.errors import Refusal

DASHES = {"", "-", "–", "—"}
MISSING = DASHES | {"na", "n/a", "nan", "null", "none", "#n/a", "n.a.", "n.d."}
WHOLE_DATE = r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}"
_PLAIN = re.compile(r"-?\d{1,30}(\.\d+)?", re.ASCII)
_NUMBER = re.compile(r"([-+]?)\s*([\d.,' ]*\d[.,]?(?:[eE][-+]?\d+)?)\s*(\D.*)?", re.ASCII)
_SIGNS = str.maketrans("−–’", "--'")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d*))?")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL = re.compile(r"[-+−]?(\d*([.,])\d+)(?:[eE][-+]?\d+)?\s*%?")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2\d{2,4}\b")


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that the cells show beyond doubt: ',', '.', or '' for neither."""
    marks = {found[2] for cell in cells if (found := _DECIMAL.fullmatch(cell)) and not _EITHER.fullmatch(found[1])}
    return marks.pop() if len(marks) == 1 else ""


def number(text: str, mark: str = "") -> tuple[float, str]:
    """The number in the text, and the unit after it. `mark` is the file's decimal mark, where known."""
    if _PLAIN.fullmatch(text) and (mark != "," or "." not in text):
        return float(text), ""
    found = _NUMBER.fullmatch((text if text.isascii() else _plainly(text)).strip())
    if not found:
        raise Refusal(f"'{text}' is not a number")
    sign, digits, unit = found.groups()
    if _EITHER.fullmatch(digits):
        if digits[-4] != (mark or "."):
            either = f"{sign}{digits[:-4]}{digits[-3:]} or {sign}{digits[:-4]}.{digits[-3:]}"
            raise Refusal(f"'{text}' could mean {either}; write it without a thousands separator")
    elif grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    try:
        value = float(sign + digits.replace(",", "."))
    except ValueError:
        raise Refusal(f"'{text}' is not a number") from None
    if not math.isfinite(value):
        raise Refusal(f"'{text}' is too large")
    return value, unit or ""


def _plainly(text: str) -> str:
    # A superscript would become a digit, and 10³ a hundred and three.
    return "".join(c if c in "⁰¹²³⁴⁵⁶⁷⁸⁹" else normalize("NFKC", c) for c in text).translate(_SIGNS)


def day_first(cells: Iterable[str]) -> bool | None:
    """Whether the cells put the day before the month, if any of them shows it."""
    pairs = [(int(found[1]), int(found[3])) for cell in cells if (found := _DAY_AND_MONTH.match(cell))]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def moment(text: str, is_day_first: bool | None = None) -> datetime:
    if found := _DAY_AND_MONTH.match(text):
        first, second = int(found[1]), int(found[3])
        if found[2] == "." or first > 12:
            is_day_first = True
        elif is_day_first is None and second <= 12 and first != second:
            raise Refusal(f"'{text}' could start with the day or the month; write it as year-month-day")
    try:
        # A part that the text lacks comes from the default, so two defaults expose it.
        one, other = (
            parser.parse(text, default=default, dayfirst=bool(found and is_day_first))
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except (ValueError, OverflowError):
        raise Refusal(f"'{text}' is not a date") from None
    if one != other:
        raise Refusal(f"'{text}' is not a whole date")
    return one


def day(text: str, is_day_first: bool | None = None) -> date:
    return moment(text, is_day_first).date()
