"""Ranking a catalogue against the ZE41 study by the SOAP kernel, and whole selections."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdChemReactions

from benchmarks import home
from benchmarks.figures import Figure, seconds
from core.parallel import cores, parallel_map
from modelling.science.soap import kernel
from modelling.science.soap.atoms import Atoms

CATALOGUE = Path(__file__).resolve().parents[2] / "shared/data/commercial_catalogue.csv"
PEER = "DScribe's SOAP and AverageKernel"
LARGE = 100_000
# The large catalogue is the commercial one, with each of these groups on each compound.
GROUPS = (
    *("F", "Cl", "Br", "I", "O", "N", "C(=O)O", "S(=O)(=O)O", "P(=O)(O)O", "B(O)O"),
    *("[SiH3]", "[GeH3]", "[SnH3]", "[Hg]Cl", "[SeH]", "[As](=O)(O)O"),
)
SELECT = ("select_candidates", "--assay", "ZE41", "--seed", 0, "--catalogue")


@cache
def _descriptor(elements: tuple[int, ...]) -> Any:
    from dscribe.descriptors import SOAP

    return SOAP(species=list(elements), r_cut=2.0, sigma=0.3, n_max=8, l_max=6)


def _vectors(elements: tuple[int, ...], molecules: Atoms) -> list[np.ndarray]:
    from ase import Atoms as AseAtoms
    from sklearn.preprocessing import normalize

    each = (molecules.between(at, at + 1) for at in range(len(molecules)))
    return [normalize(_descriptor(elements).create(AseAtoms(one.numbers, one.positions))) for one in each]


def _dscribe(elements: tuple[int, ...], references: Atoms, molecules: Atoms) -> np.ndarray:
    from dscribe.kernels import AverageKernel

    average = AverageKernel(metric="polynomial", degree=2, gamma=1, coef0=0)
    return average.create(_vectors(elements, molecules), _vectors(elements, references))


def _peer(references: Atoms, molecules: Atoms, mapping: Any = map) -> np.ndarray:
    """In parts, since the vectors of all would take 8 GB."""
    elements = tuple(np.union1d(references.numbers, molecules.numbers).tolist())
    return np.vstack(list(mapping(partial(_dscribe, elements, references), molecules.batches(11_000))))


def _atoms(catalogue: str, step: int = 1) -> tuple[Atoms, Atoms]:
    from experiments.models import Assay
    from modelling.services.blind_tests import proposals
    from modelling.services.discovery import catalogue_columns
    from modelling.services.features import similarity
    from registry.models import Catalogue

    tested = [result.compound.smiles for result in proposals.tested(Assay.objects.get(name="ZE41"))]
    offered = catalogue_columns.CatalogueColumns(Catalogue.objects.get(name=catalogue)).structures[::step]
    return similarity.geometries(tested).atoms, similarity.geometries(offered).atoms


def _commercial() -> Iterator[Figure]:
    whole = []
    for strategy in ("exchem", "bayesian"):
        for state in ("first", "again"):
            usage = home.manage(*SELECT, "Commercial", "--strategy", strategy)
            whole.append(Figure(f"select_candidates by {strategy}, {state}", "seconds", usage.seconds))
    references, molecules = _atoms("Commercial")
    ours, theirs = kernel.Kernel(references)(molecules), []
    ours_s = seconds(lambda: kernel.Kernel(references)(molecules), 3)
    case = f"{len(molecules):,} compounds against DS75"
    yield Figure(case, "seconds", ours_s, PEER, seconds(lambda: theirs.append(_peer(references, molecules))))
    yield Figure(case, "largest difference in similarity", float(np.abs(ours - theirs[0]).max()))
    split_s = seconds(lambda: _peer(references, molecules, parallel_map))
    yield Figure(case, "seconds", ours_s, f"{PEER}, in {cores()} processes", split_s)
    one = references.between(0, 1)
    yield Figure(
        "one more tested compound", "seconds", seconds(lambda: kernel.Kernel(one)(molecules), 3), "all 75", ours_s
    )
    yield from whole


def _derivatives(structures: list[str]) -> Iterator[str]:
    reactions = [rdChemReactions.ReactionFromSmarts(f"[#6!H0:1]>>[*:1]{group}") for group in GROUPS]
    for molecule in map(Chem.MolFromSmiles, structures):
        for reaction in reactions:
            for (product,) in reaction.RunReactants([molecule], 1):
                if Chem.SanitizeMol(product, catchErrors=True) == Chem.SANITIZE_NONE:
                    yield Chem.MolToSmiles(product)


def _large() -> Iterator[Figure]:
    from modelling.services.discovery import catalogue_columns
    from registry.models import Catalogue

    commercial = catalogue_columns.CatalogueColumns(Catalogue.objects.get(name="Commercial")).structures
    with rdBase.BlockLogs():
        structures = list(dict.fromkeys(_derivatives(commercial)))[:LARGE]
    assert len(structures) == LARGE
    path = home.folder() / "large.smi"
    path.write_text("\n".join(structures))
    home.manage("import_compounds", path, "--catalogue", "Large")
    draw = ("export_landscape", "--assay", "ZE41", "--catalogue", "Large")
    for case, command in {
        "select_candidates by exchem, first": (*SELECT, "Large", "--strategy", "exchem"),
        "select_candidates by exchem, again": (*SELECT, "Large", "--strategy", "exchem"),
        "export_landscape, first": draw,
        "select_candidates by bayesian, first": (*SELECT, "Large"),
        "select_candidates by bayesian, again": (*SELECT, "Large"),
    }.items():
        usage = home.manage(*command)
        yield Figure(f"{LARGE:,} compounds, {case}", "seconds", usage.seconds)
        yield Figure(f"{LARGE:,} compounds, {case}", "peak MB of the main process", usage.peak_mb)
    references, sample = _atoms("Large", 665)
    difference = np.abs(kernel.Kernel(references)(sample) - _peer(references, sample)).max()
    yield Figure(f"{len(sample)} of these", "largest difference in similarity", float(difference))


def measure() -> Iterator[Figure]:
    home.empty()
    home.manage("load_study", "ze41")
    home.manage("train", "--assay", "ZE41")
    home.manage("import_compounds", CATALOGUE, "--catalogue", "Commercial")
    yield from _commercial()
    yield from _large()
