"""RD files, RXN files and lists of reaction SMILES, read as tables."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from core.errors import Refusal
from core.tables.columns import Column, count_known
from core.tables.reading import LONGEST_RECORD, Record, Source, Table, read_table
from registry.chemistry.files import table_of_fields

REACTION = Column("reaction", ("reaction smiles", "mapped reaction", "mapped rxn", "rxn smiles", "rxn", "smiles"))
_RECORD_STARTS = ("$RFMT", "$MFMT", "$RIREG", "$REREG")
# A field's name may carry its place in a database, as in RXN:VARIATION(1):TEMPERATURE.
_FIELD = re.compile(r"\$DTYPE\s*(?:RXN:(?:VARIATION\(1\):)?)?(.*)")


def read_reactions(source: Source, columns: Sequence[Column]) -> Table:
    if source.suffix not in (".xlsx", ".xlsm"):
        first = next((line.strip() for line in source.lines() if line.strip()), "")
        if first.startswith(("$RDFILE", "$RXN", *_RECORD_STARTS)):
            return _rd_file(source)
        if source.suffix in (".rdf", ".rd", ".rxn"):
            raise Refusal(f"{source.name} starts with neither $RDFILE nor $RXN.")
        if source.suffix in (".smi", ".rsmi", ".smiles", ".txt") and re.match(r"\S+>\S*>\S", first):
            return _smiles_list(source)
    return read_table(source, partial(count_known, columns))


def _smiles_list(source: Source) -> Table:
    def records() -> Iterator[Record]:
        for line in source.lines():
            if found := re.match(r"\s*(\S+(?:\s+\|[^|]*\|)?)\s*(.*)", line):
                yield Record({"reaction": found[1], "name": found[2].strip()})

    return Table(["reaction", "name"], records)


def _rd_file(source: Source) -> Table:
    def records() -> Iterator[Record]:
        lines: list[str] | None = None
        size, drawn = 0, False
        for line in source.lines():
            # RXN files that are pasted together have no other mark between them.
            is_drawing = line.startswith("$RXN") and not (lines and lines[-1].startswith("$DATUM $RFMT"))
            if line.startswith(_RECORD_STARTS) or (is_drawing and (lines is None or drawn)):
                if lines is not None:
                    yield _record(lines)
                lines, size, drawn = [], 0, False
            drawn = drawn or is_drawing
            if (size := size + len(line)) > LONGEST_RECORD:
                raise Refusal(f"{source.name} has a record of more than {LONGEST_RECORD:,} characters.")
            if lines is not None and not line.startswith((*_RECORD_STARTS, "$RDFILE", "$DATM")):
                lines.append(line.rstrip("\n"))
        if lines is not None:
            yield _record(lines)

    return table_of_fields(source, ["reaction", "title"], records)


def _record(lines: list[str]) -> Record:
    block: list[str] = []
    fields: dict[str, list[str]] = {}
    filling, fault = block, ""
    for line in lines:
        if found := _FIELD.match(line):
            name = " ".join(found[1].split())
            fault = f"The record has two fields named '{name}'." if name in fields else fault
            filling = fields[name] = []
        else:
            filling.append(line.removeprefix("$DATUM"))
    text = "\n".join(block).lstrip()
    if not text.startswith("$RXN"):
        fault = "The record holds no reaction."
    cells = {name: "\n".join(value).strip() for name, value in fields.items()}
    title = text.split("\n", 2)[1].strip() if "\n" in text else ""
    return Record({"title": title, **cells, "reaction": text}, fault)
