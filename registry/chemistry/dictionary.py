"""Names, CAS numbers and structures of 76,000 substances, offline: the tables of the package `chemicals` (MIT).

They are read in place, since that package's own loader would keep half a gigabyte in every process.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

from core.errors import Refusal

# The better kept ones come first.
TABLES = (
    *("Inorganic db", "chemical identifiers example user db"),
    *("chemical identifiers pubchem small", "chemical identifiers pubchem large"),
)
# The columns of a line. All from the IUPAC name on are names, in lower case.
CID, CAS, SMILES, INCHIKEY, IUPAC, COMMON = 0, 1, 4, 6, 7, 8
# PubChem files these under the structure of a monomer or an ingredient.
_NO_SINGLE_STRUCTURE = re.compile(
    r"poly|oligo|\bp(eg|v[ap]|aa)\b|starch|cellulose|chit(osan|in)|dextr[ai]n|algin|pectin|lignin|tannin|gelatin|casein"
    r"|\b(gum|oil|extract|agar|resin|wax)\b"
)
_SYSTEMATIC = {"oxidanylidene": "oxo", "oxidanyl": "hydroxy", "azanyl": "amino", "chloranyl": "chloro"}
_SYSTEMATIC |= {"bromanyl": "bromo", "fluoranyl": "fluoro", "iodanyl": "iodo"}
_CAPITALS = re.compile(
    r"(?<![a-z\d])(?:dl|[dl]|n'*(?=,)|(?<=,)n'*|\d+h)(?=[-,])|(?<=[(,\d])[rsez](?=[),])|\b[iv]+(?=\))"
    # Before a chain, as in n-butyl, the letter means "normal".
    r"|(?<![a-z\d])n'*(?=-(?:[(\[]|methyl|ethyl|hydroxy|phenyl|benz|acet|nitros|bromo|chloro|formyl|vinyl|oxide))"
)


@dataclass(frozen=True)
class Entry:
    cid: int
    cas: str
    smiles: str
    inchikey: str
    # In lower case.
    names: tuple[str, ...]

    @property
    def name(self) -> str:
        """The common one, unless that is only a supplier's code."""
        iupac, common = self.names[:2]
        name = common if re.search(r"[a-z]{4}", common) and not re.search(r"\d{4}", common) else iupac
        name = re.sub("|".join(_SYSTEMATIC), lambda found: _SYSTEMATIC[found[0]], name)
        name = _CAPITALS.sub(lambda found: found[0].upper(), name)
        return re.sub(r"(?<![A-Za-z])(?!(?:tert|sec|cis|trans|alpha|beta)\b)[a-z](?=[a-z]{2})", _upper, name, count=1)

    @property
    def source(self) -> str:
        return f"chemicals {metadata.version('chemicals')}" + (f", PubChem CID {self.cid}" if self.cid > 0 else "")


def _upper(found: re.Match[str]) -> str:
    return found[0].upper()


def _paths() -> list[Path]:
    package = metadata.distribution("chemicals")
    return [Path(str(package.locate_file(f"chemicals/Identifiers/{name}.tsv"))) for name in TABLES]


class _Index:
    """From the hash of a key to the places of the lines that have it."""

    def __init__(self, keys_of: Callable[[bytes], list[bytes]]) -> None:
        self.keys_of, self.paths = keys_of, _paths()
        hashes, counts, places = [], [], []
        for table, path in enumerate(self.paths):
            with path.open("rb") as file:
                offset = 0
                for line in file:
                    keys = keys_of(line.rstrip(b"\r\n"))
                    hashes.append(np.fromiter(map(hash, keys), np.int64, len(keys)))
                    counts.append(len(keys))
                    places.append((table, offset))
                    offset += len(line)
        order = np.argsort(every := np.concatenate(hashes), kind="stable")
        self.hashes, self.places = every[order], np.repeat(np.array(places, np.int32), counts, axis=0)[order]

    def find(self, text: str) -> Iterator[Entry]:
        key = text.encode()
        start, end = (self.hashes.searchsorted(hash(key), side) for side in ("left", "right"))
        for table, offset in dict.fromkeys(map(tuple, self.places[start:end].tolist())):
            with self.paths[table].open("rb") as file:
                file.seek(offset)
                line = file.readline().rstrip(b"\r\n")
            cells = line.decode().split("\t")
            if key in self.keys_of(line) and cells[SMILES] and not _NO_SINGLE_STRUCTURE.search(cells[COMMON]):
                yield Entry(int(cells[CID]), cells[CAS], cells[SMILES], cells[INCHIKEY], tuple(cells[IUPAC:]))


@cache
def _identifiers() -> _Index:
    return _Index(lambda line: line.split(b"\t", IUPAC)[CAS : INCHIKEY + 1 : INCHIKEY - CAS])


@cache
def _names() -> _Index:
    return _Index(lambda line: line.lower().split(b"\t")[IUPAC:])


def by_identifier(cas_or_inchikey: str) -> Entry | None:
    return next(_identifiers().find(cas_or_inchikey), None)


def by_name(name: str) -> Entry | None:
    """An entry's own name counts before another's synonym."""
    key = " ".join(name.lower().split())
    if len(key) < 3 or _NO_SINGLE_STRUCTURE.search(key):
        return None
    found = list(_names().find(key))
    fitting = {one.inchikey: one for one in reversed([one for one in found if key in one.names[:2]] or found)}
    if len(fitting) > 1:
        listed = " or ".join(f"{one.name} (CAS {one.cas})" for one in list(fitting.values())[:4])
        raise Refusal(f"In the dictionary, '{name}' could be {listed}: give the CAS number or the structure.")
    return next(iter(fitting.values()), None)
