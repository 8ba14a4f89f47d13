"""SD files and SMILES lists, read as tables."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from rdkit import Chem

from core.errors import Refusal
from core.tables.columns import Column, count_known
from core.tables.reading import LONGEST_RECORD, MOST_COLUMNS, Record, Source, Table, read_table
from registry.chemistry import structures

_FIELD = re.compile(r">.*?<(.*)>")
_SMILES_LINE = re.compile(r"(\S+(?:\s+\|[^|]*\|)?)\s*(.*)")


def read_structures(source: Source, columns: Sequence[Column]) -> Table:
    if source.suffix in (".sdf", ".sd", ".mol"):
        return _sd_file(source)
    if source.suffix in (".smi", ".smiles", ".cxsmiles", ".ism", ".txt"):
        first = next((line for line in source.lines() if line.strip() and not line.startswith("#")), "")
        headed = count_known(columns, re.split(r"[\s,;]+", first)) > 0
        if not headed and (source.suffix != ".txt" or Chem.MolFromSmiles(first, sanitize=False)):
            return _smiles_list(source, skip=0)
        if headed and not re.search(r"[\t,;]", first) and first.lower().startswith("smiles"):
            return _smiles_list(source, skip=1)
    return read_table(source, partial(count_known, columns))


def _smiles_list(source: Source, skip: int) -> Table:
    def records() -> Iterator[Record]:
        lines = (_SMILES_LINE.match(line.strip()) for line in source.lines() if not line.startswith("#"))
        for number, found in enumerate(filter(None, lines)):
            if number >= skip:
                yield Record({"smiles": found[1], "name": found[2]})

    return Table(["smiles", "name"], records)


def _sd_file(source: Source) -> Table:
    def records() -> Iterator[Record]:
        lines: list[str] = []
        size = 0
        for line in source.lines():
            if line.startswith("$$$$"):
                yield _sd_record(lines)
                lines, size = [], 0
            elif (size := size + len(line)) <= LONGEST_RECORD:
                lines.append(line.rstrip("\n"))
            else:
                raise Refusal(f"{source.name} has a record of more than {LONGEST_RECORD:,} characters.")
        if "".join(lines).strip():
            yield _sd_record(lines)

    return table_of_fields(source, ["molfile", "title"], records)


def table_of_fields(source: Source, first: Sequence[str], records: Callable[[], Iterator[Record]]) -> Table:
    """For files without a header, in which each record names its own fields."""
    headings = dict.fromkeys(first, "")
    for record in records():
        headings |= dict.fromkeys(record.cells, "")
        if len(headings) > MOST_COLUMNS:
            raise Refusal(f"{source.name} has more than {MOST_COLUMNS:,} different fields.")
    return Table(list(headings), records)


def _sd_record(lines: list[str]) -> Record:
    end = next((index for index, line in enumerate(lines) if line.startswith("M  END")), None)
    if end is None:
        return Record({"molfile": "\n".join(lines)}, "The molfile is cut short: it has no 'M  END' line.")
    fields: dict[str, list[str]] = {}
    value: list[str] | None = None
    for line in lines[end + 1 :]:
        if found := _FIELD.match(line):
            value = fields.setdefault(" ".join(found[1].split()), [])
        elif value is not None:
            value.append(line.strip())
    cells = {name: "\n".join(value).strip() for name, value in fields.items()}
    return Record({"title": lines[0].strip(), **cells, "molfile": "\n".join(lines[: end + 1])})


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
