"""Import, similarity search, substructure search and list pages, up to a million compounds."""

import statistics
from collections.abc import Iterator
from functools import partial

from django.db import connection
from rdkit import Chem
from rdkit.Chem import rdMolHash

from benchmarks import home, moses
from benchmarks.figures import Figure, seconds
from core.parallel import batched, cores, parallel_map
from registry.chemistry.substances import analyse

SMALL, MEDIUM, LARGE = 10_000, 100_000, 1_000_000
QUERIES = 30
COMMON = {"pyridine": "c1ccncc1", "amide": "CC(N)=O", "sulfonamide": "NS(=O)=O", "morpholine": "C1COCCN1"}
UNCOMMON = {
    "rare: azetidine": "C1CNC1",
    "rare: benzotriazine": "c1ccc2nnncc2c1",
    "absent: phosphonic acid": "CP(=O)(O)O",
}


def _rdkit_alone(batch: list[str]) -> int:
    for smiles in batch:
        mol = Chem.MolFromSmiles(smiles)
        rdMolHash.MolHash(mol, rdMolHash.HashFunction.HetAtomTautomerv2)
        Chem.MolToInchiKey(mol)
    return len(batch)


def _import(smiles: list[str], *options: str) -> home.Usage:
    home.empty()
    file = home.folder() / "moses.csv"
    file.write_text("\n".join(["smiles", *smiles]))
    return home.manage("import_compounds", file, *options)


def _pages() -> dict[str, float]:
    from django.contrib import admin

    from core.admin.panels import list_of

    home.settle()
    get = home.browser()
    pages = {
        f"search page for {name}": partial(get, "/admin/registry/compound/", q=query, mode="substructure")
        for name, query in COMMON.items()
    }
    pages |= {
        f"REST search for {name}": partial(get, "/api/v1/compounds/", q=query, mode="substructure", limit="50")
        for name, query in COMMON.items()
    }
    pages["home page"] = partial(get, "/admin/")
    pages |= {
        f"list of {model._meta.verbose_name_plural}": partial(get, list_of(model)) for model in admin.site._registry
    }
    return {name: seconds(page, 15) for name, page in pages.items()}


def _sql(statement: str, *parameters: object) -> list[object]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return [row[0] for row in cursor.fetchall()]


def _neighbours(registered: list[str], queries: list[str]) -> Iterator[Figure]:
    from registry.services.search import Search

    def ours(query: str) -> list[object]:
        return [hit.similarity for hit in Search({"q": query, "mode": "similar"}).page(0, 10)]

    def exhaustive(query: str) -> list[object]:
        scores = "SELECT tanimoto_sml(fingerprint, bfp_from_binary_text(%s)) FROM registry_structure"
        return _sql(f"{scores} ORDER BY 1 DESC LIMIT 10", analyse(query).parent.fingerprint)

    same = sum(ours(query) == exhaustive(query) for query in queries)
    pairs = [(seconds(partial(ours, query), 3), seconds(partial(exhaustive, query), 3)) for query in queries]
    our_s, scan_s = (statistics.mean(times) for times in zip(*pairs, strict=True))
    case = "ten neighbours at a million"
    yield Figure(case, "mean seconds", our_s, "exhaustive tanimoto_sml", scan_s)
    yield Figure(case, "queries with the exact scores", same, "all queries", len(queries), more_is_better=True)
    yield Figure(case, "mean seconds", our_s, "FPSim2 in memory", _fpsim2(registered, queries))


def _fpsim2(registered: list[str], queries: list[str]) -> float:
    from FPSim2 import FPSim2Engine
    from FPSim2.io import create_db_file

    file = moses.CACHE / f"fpsim2-{len(registered)}.h5"
    if not file.exists():
        numbered = [[smiles, number] for number, smiles in enumerate(registered, 1)]
        create_db_file(numbered, f"{file}.new", "smiles", "Morgan", {"radius": 2, "fpSize": 1024})
        file.with_suffix(".h5.new").rename(file)
    engine = FPSim2Engine(str(file))
    return statistics.mean(seconds(partial(engine.top_k, query, 10, 0.0, n_workers=cores()), 3) for query in queries)


def _uncommon() -> Iterator[Figure]:
    from registry.services.search import Search

    stock = "SELECT compound_id FROM registry_structure WHERE mol @> mol_from_smiles(%s::cstring) LIMIT 50"
    for name, query in UNCOMMON.items():
        ours = seconds(partial(Search({"q": query, "mode": "substructure"}).page, 0, 50), 5)
        yield Figure(
            f"{name} at a million", "seconds", ours, "stock cartridge", seconds(partial(_sql, stock, query), 5)
        )


def measure() -> Iterator[Figure]:
    smiles = moses.shuffled()
    medium = _import(smiles[:MEDIUM])
    home.settle()
    alone = seconds(lambda: sum(parallel_map(_rdkit_alone, batched(smiles[:MEDIUM], 2000))))
    peer = "RDKit's parse, tautomer hash and InChIKey"
    yield Figure("import 100,000", "seconds", medium.seconds, peer, alone)
    listed = _import(smiles[:MEDIUM], "--catalogue", "MOSES")
    yield Figure("import 100,000 into a catalogue", "seconds", listed.seconds, peer, alone)

    _import(smiles[:SMALL])
    small_pages = _pages()
    large = _import(smiles[:LARGE])
    yield Figure("import a million", "seconds", large.seconds, "ten times 100,000", 10 * medium.seconds)
    yield Figure("import a million", "peak MB", large.peak_mb, "at 100,000", medium.peak_mb)
    for name, took in _pages().items():
        yield Figure(f"{name} at a million", "seconds", took, "at 10,000", small_pages[name])
    yield from _uncommon()
    yield from _neighbours(smiles[:LARGE], smiles[LARGE : LARGE + QUERIES])
