"""The ways to name a compound without drawing it."""

import re
from contextlib import suppress

from core.errors import Refusal
from core.tables.columns import plain

CODE = re.compile(r"EU-?(\d{1,12})", re.IGNORECASE | re.ASCII)
REACTION_CODE = re.compile(r"RX-?(\d{1,12})", re.IGNORECASE | re.ASCII)
CAS = re.compile(r"0*(\d{2,7})-(\d\d)-(\d)", re.ASCII)
# So many letters of an InChIKey are the same for all stereoisomers.
SKELETON = 14
INCHIKEY = re.compile(r"[A-Z]{14}(-[A-Z]{10}(-[A-Z])?)?")
LONGEST_NAME = 2000
MOST_NAMES = 2000


def code(compound_id: int) -> str:
    return f"EU-{compound_id:06}"


def reaction_code(reaction_id: int) -> str:
    return f"RX-{reaction_id:06}"


def without_cas_prefix(text: str) -> str:
    return re.sub(r"(?i)^CAS(?:[\s-]*(?:no|nr|rn|number))?[\s.:#-]*(?=\d)", "", text)


def cas_number(text: str) -> str:
    """Checked: the last digit is the sum of the others, each times its place from the right, modulo 10."""
    found = CAS.fullmatch(re.sub(r"\s*[-‐‑–—−]\s*", "-", without_cas_prefix(text.strip("[]() '"))))
    if not found:
        raise Refusal(f"'{text}' is not a CAS number such as 69-72-7.")
    expected = sum(place * int(digit) for place, digit in enumerate(reversed(found[1] + found[2]), 1)) % 10
    if expected != int(found[3]):
        raise Refusal(f"The CAS number {text} has a wrong digit: its check digit does not fit.")
    return "-".join(found.groups())


def cas_number_from_date(text: str) -> str:
    """A spreadsheet turns 75-09-2 into 2 September 1975. Empty unless exactly one CAS number gives this date."""
    if found := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text):
        dates = [found.groups()]
    elif found := re.fullmatch(r"(\d\d?)([./])(\d\d?)\2(\d{4})", text):
        dates = [(found[4], found[3], found[1]), (found[4], found[1], found[3])]
    else:
        return ""
    numbers = set()
    for year, month, day in dates:
        for first in (year, year[2:]) if "1930" <= year <= "2029" else (year,):
            with suppress(Refusal):
                numbers.add(cas_number(f"{first}-{int(month):02}-{int(day)}"))
    return numbers.pop() if len(numbers) == 1 else ""


def name_key(name: str) -> str:
    """A name without case, spaces and punctuation, but with its sign of rotation."""
    for sign, word in ((r"\+/?[-−]|±", "rac"), (r"\+", "plus"), (r"[-−–]", "minus")):
        name = re.sub(rf"\((?:{sign})\)", word, name)
    return plain(name)
