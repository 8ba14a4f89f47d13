"""The ways to name a compound without drawing it."""

import re

from core.errors import Refusal
from core.tables.columns import plain

CODE = re.compile(r"EU-?(\d{1,12})", re.IGNORECASE | re.ASCII)
REACTION_CODE = re.compile(r"RX-?(\d{1,12})", re.IGNORECASE | re.ASCII)
CAS = re.compile(r"0*(\d{2,7})-(\d\d)-(\d)", re.ASCII)
# So many letters of an InChIKey are the same for all stereoisomers.
SKELETON = 14
INCHIKEY = re.compile(r"[A-Z]{14}(-[A-Z]{10}(-[A-Z])?)?")
LONGEST_NAME = 2000


def code(compound_id: int) -> str:
    return f"EU-{compound_id:06}"


def reaction_code(reaction_id: int) -> str:
    return f"RX-{reaction_id:06}"


def cas_number(text: str) -> str:
    """Checked: the last digit is the sum of the others, each times its place from the right, modulo 10."""
    found = CAS.fullmatch(re.sub(r"\s*[-‐‑–—−]\s*", "-", text.strip()))
    if not found:
        raise Refusal(f"'{text}' is not a CAS number such as 69-72-7.")
    expected = sum(place * int(digit) for place, digit in enumerate(reversed(found[1] + found[2]), 1)) % 10
    if expected != int(found[3]):
        raise Refusal(f"The CAS number {text} has a wrong digit: its check digit does not fit.")
    return "-".join(found.groups())


def name_key(name: str) -> str:
    """A name without case, spaces and punctuation, but with its sign of rotation."""
    for sign, word in ((r"\+/?[-−]|±", "rac"), (r"\+", "plus"), (r"[-−–]", "minus")):
        name = re.sub(rf"\((?:{sign})\)", word, name)
    return plain(name)
