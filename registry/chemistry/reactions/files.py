"""RD files, RXN files and lists of reaction SMILES, read as tables."""

import re
from collections.abc import Iterator
from itertools import count

from core.errors import Refusal
from core.tables.columns import Column
from core.tables.limits import LONGEST_RECORD
from core.tables.reading import Wanted, read_table
from core.tables.source import Source
from core.tables.table import Record, Table
from registry.chemistry.files import SMILES_LINE, table_of_fields

REACTION = Column("reaction", ("reaction smiles", "mapped reaction", "mapped rxn", "rxn smiles", "rxn", "smiles"))
_RECORD_STARTS = ("$RFMT", "$MFMT", "$RIREG", "$REREG")
# A field's name may carry its place in a database, as in RXN:VARIATION(1):TEMPERATURE.
_FIELD = re.compile(r"\$DTYPE\s*(?:RXN:)?(?:VARIATION\((\d+)\):)?(.*)")


def read_reactions(source: Source, wanted: Wanted) -> Table:
    if not source.is_workbook:
        first = next((line.strip() for line in source.lines() if line.strip()), "")
        if first.startswith(("$RDFILE", "$RXN", *_RECORD_STARTS)):
            return _rd_file(source)
        if source.suffix in (".rdf", ".rd", ".rxn"):
            raise Refusal(f"{source.name} starts with neither $RDFILE nor $RXN.")
        if source.suffix in (".smi", ".rsmi", ".smiles", ".txt") and re.match(r"\S+>\S*>\S", first):
            return _smiles_list(source)
    return read_table(source, wanted)


def _smiles_list(source: Source) -> Table:
    def records() -> Iterator[Record]:
        for number, line in enumerate(source.lines(), 1):
            if found := SMILES_LINE.match(line.strip()):
                yield Record({"reaction": found[1], "name": found[2]}, f"Line {number}")

    return Table(["reaction", "name"], records)


def _rd_file(source: Source) -> Table:
    def records() -> Iterator[Record]:
        lines: list[str] | None = None
        size, drawn, numbers = 0, False, count(1)
        for line in source.lines():
            # RXN files that are pasted together have no other mark between them.
            is_drawing = line.startswith("$RXN") and not (lines and lines[-1].startswith("$DATUM $RFMT"))
            if line.startswith(_RECORD_STARTS) or (is_drawing and (lines is None or drawn)):
                if lines is not None:
                    yield from _variations(lines, f"Record {next(numbers)}")
                lines, size, drawn = [], 0, False
            drawn = drawn or is_drawing
            if (size := size + len(line)) > LONGEST_RECORD:
                raise Refusal(f"{source.name} has a record of more than {LONGEST_RECORD:,} characters.")
            if lines is not None and not line.startswith((*_RECORD_STARTS, "$RDFILE", "$DATM")):
                lines.append(line.rstrip("\n"))
        if lines is not None:
            yield from _variations(lines, f"Record {next(numbers)}")

    return table_of_fields(source, ["reaction", "title"], records)


def _variations(lines: list[str], place: str) -> Iterator[Record]:
    """A row for each set of conditions under which the record's reaction was run."""
    block: list[str] = []
    # By the variation's number. Those under "" hold for all of them.
    fields: dict[str, dict[str, list[str]]] = {"": {}}
    filling, fault = block, ""
    for line in lines:
        if found := _FIELD.match(line):
            own, name = fields.setdefault(found[1] or "", {}), " ".join(found[2].split())
            fault = f"The record has two fields named '{name}'." if name in own else fault
            filling = own[name] = []
        else:
            filling.append(line.removeprefix("$DATUM"))
    text = "\n".join(block).lstrip()
    if not text.startswith("$RXN"):
        fault = "The record holds no reaction."
    title = text.split("\n", 2)[1].strip() if "\n" in text else ""
    shared = fields.pop("")
    for number, own in (fields or {"": {}}).items():
        cells = {name: "\n".join(value).strip() for name, value in (shared | own).items()}
        where = f"{place}, variation {number}" if len(fields) > 1 else place
        yield Record({"title": title, **cells, "reaction": text}, where, fault)
