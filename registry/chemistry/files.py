"""SD files and SMILES lists, read as tables."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from unicodedata import normalize

from rdkit import Chem

from core.errors import Refusal
from core.tables.columns import count_known
from core.tables.limits import LONGEST_RECORD, MOST_COLUMNS
from core.tables.reading import Wanted, read_table
from core.tables.source import Source
from core.tables.table import Record, Table
from registry.chemistry import structures

# A field may go by its number alone, as in `> DT12`.
_FIELD = re.compile(r">.*?<(.*)>|>\s*(DT\d+)\b.*")
SMILES_LINE = re.compile(r"(\S+(?:\s+\|[^|]*\|)?)\s*(.*)")


def read_structures(source: Source, wanted: Wanted) -> Table:
    choices = source.choices
    if source.is_workbook or choices.separator or choices.header_row is not None:
        return read_table(source, wanted)
    if source.suffix in (".sdf", ".sd", ".mol"):
        return _sd_file(source)
    if source.suffix in (".smi", ".smiles", ".cxsmiles", ".ism", ".txt"):
        first = next((line for line in source.lines() if line.strip() and not line.startswith("#")), "")
        headed = count_known(wanted.columns, re.split(r"[\s,;]+", first)) > 0
        is_smiles = bool(Chem.MolFromSmiles(first, sanitize=False))
        if is_smiles or (not headed and source.suffix != ".txt"):
            return _smiles_list(source, skip=0)
        if headed and not re.search(r"[\t,;]", first) and first.lower().startswith("smiles"):
            return _smiles_list(source, skip=1)
    return read_table(source, wanted)


def _smiles_list(source: Source, skip: int) -> Table:
    def records() -> Iterator[Record]:
        lines = ((number, line.strip()) for number, line in enumerate(source.lines(), 1) if not line.startswith("#"))
        found = ((number, parts) for number, line in lines if (parts := SMILES_LINE.match(line)))
        for number, parts in islice(found, skip, None):
            yield Record({"smiles": parts[1], "name": parts[2]}, f"Line {number}")

    return Table(["smiles", "name"], records)


def _sd_file(source: Source) -> Table:
    def records() -> Iterator[Record]:
        lines: list[str] = []
        size, number = 0, 1
        for line in source.lines():
            if line.startswith("$$$$"):
                if "".join(lines).strip():
                    yield _sd_record(lines, f"Record {number}")
                    number += 1
                lines, size = [], 0
            elif (size := size + len(line)) <= LONGEST_RECORD:
                lines.append(line.rstrip("\n"))
            else:
                raise Refusal(f"{source.name} has a record of more than {LONGEST_RECORD:,} characters.")
        if "".join(lines).strip():
            yield _sd_record(lines, f"Record {number}")

    return table_of_fields(source, ["molfile", "title"], records)


def table_of_fields(source: Source, first: Sequence[str], records: Callable[[], Iterator[Record]]) -> Table:
    """For files without a header, in which each record names its own fields."""
    headings = dict.fromkeys(first, "")
    for record in records():
        headings |= dict.fromkeys(record.cells, "")
        if len(headings) > MOST_COLUMNS:
            raise Refusal(f"{source.name} has more than {MOST_COLUMNS:,} different fields.")
    return Table(list(headings), records)


def _sd_record(lines: list[str], place: str) -> Record:
    end = next((index for index, line in enumerate(lines) if line.startswith("M  END")), None)
    if end is None:
        return Record({"molfile": "\n".join(lines)}, place, "The molfile is cut short: it has no 'M  END' line.")
    fields: dict[str, list[str]] = {}
    value: list[str] | None = None
    for before, line in pairwise(lines[end:]):
        if found := _FIELD.match(line):
            value = fields.setdefault(" ".join((found[1] or found[2] or "").split()) or "unnamed field", [])
        elif line.startswith(">") and not before and value:
            value = fields.setdefault("unnamed field", [])
        elif value is not None:
            value.append(line.strip())
    cells = {name: normalize("NFC", "\n".join(value).strip()) for name, value in fields.items()}
    start = structures.counts_line(lines) - 3
    title = lines[start].strip() if start >= 0 else ""
    return Record({"title": title, **cells, "molfile": "\n".join(lines[: end + 1])}, place)


def sd_record(smiles: str, title: str, fields: Mapping[str, object]) -> str:
    mol = Chem.MolFromSmiles(smiles)
    mol.SetProp("_Name", f" {title}" if title.startswith(("$$$$", "M  END")) else title)
    text = [structures.molfile(mol)]
    for name, value in fields.items():
        if value not in (None, ""):
            # A leading space keeps a line from being read as the start of a field or the end of the record.
            lines = re.sub(r"(?m)^(?=>|\$\$\$\$|$)", " ", str(value))
            text.append(f">  <{name}>\n{lines}\n\n")
    return "".join([*text, "$$$$\n"])
