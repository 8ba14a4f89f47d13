"""What a user may decide about a file, and what Eudio asks before it reads one."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.errors import Refusal

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}


@dataclass(frozen=True)
class Choices:
    """Whatever is left empty, Eudio works out from the file."""

    sheets: Sequence[str] = ()
    # As the spreadsheet counts. 0 says that the file has no header.
    header_row: int | None = None
    separator: str = ""
    encoding: str = ""
    # By a column's name: the heading that holds it, or "" for none.
    columns: Mapping[str, str] = field(default_factory=dict)
    # By a column's name: the unit of its numbers.
    units: Mapping[str, str] = field(default_factory=dict)
    # Headings that hold none of the columns.
    ignored: Sequence[str] = ()
    # Whether to pass over the choices that are remembered for these headings.
    afresh: bool = False


@dataclass(frozen=True)
class Doubt:
    """Something that a file leaves open. Nothing loads until the user has answered."""

    question: str
    # The options of the command and of the API that answer it. A page has fields for them instead.
    answers: Sequence[tuple[str, ...]] = ()
    # The column whose heading or unit is in doubt, and the headings that might be ignored.
    column: str = ""
    headings: Sequence[str] = ()

    def __str__(self) -> str:
        options = " or ".join(shlex.join([f"--{name}", *values]) for name, *values in self.answers)
        return f"{self.question} Answer with {options}." if options else self.question


def require_none(doubts: Sequence[Doubt]) -> None:
    if doubts:
        raise Refusal(" ".join(map(str, doubts[:5])))
