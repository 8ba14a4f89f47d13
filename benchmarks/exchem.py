"""Ranking a catalogue against the ZE41 study by the SOAP kernel, and whole selections.

With EUDIO_LARGE set, it goes on to a catalogue of 100,000, which takes half an hour.
"""

import os
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import numpy as np
from ase import Atoms as AseAtoms
from rdkit import Chem, rdBase
from rdkit.Chem import rdChemReactions

from benchmarks import home, peers
from benchmarks.figures import Figure, seconds
from benchmarks.scripts import exchem as script
from core.folders import FIXTURES
from modelling.science.acquisition.strategies import BUILT_PER_CHILD, CHILDREN
from modelling.science.soap import kernel, rough
from modelling.science.soap.atoms import Atoms

CATALOGUE = Path(__file__).resolve().parents[2] / "shared/data/commercial_catalogue.csv"
PEER = "DScribe's vectors and one matrix product"
LARGE = 100_000
# The large catalogue is the commercial one, with each of these groups on each compound.
GROUPS = (
    *("F", "Cl", "Br", "I", "O", "N", "C(=O)O", "S(=O)(=O)O", "P(=O)(O)O", "B(O)O"),
    *("[SiH3]", "[GeH3]", "[SnH3]", "[Hg]Cl", "[SeH]", "[As](=O)(O)O"),
)
SELECT = ("select_candidates", "--assay", "ZE41", "--seed", 0, "--catalogue")


def _peer(references: Atoms, molecules: Atoms) -> np.ndarray:
    def each(atoms: Atoms) -> list[AseAtoms]:
        return [AseAtoms(one.numbers, one.positions) for one in (atoms.between(at, at + 1) for at in range(len(atoms)))]

    return script.kernel(each(references), each(molecules))


def _atoms(catalogue: str, step: int = 1) -> tuple[Atoms, Atoms]:
    from experiments.models import Assay
    from modelling.services.blind_tests import proposals
    from modelling.services.discovery import catalogue_columns
    from modelling.services.features import similarity
    from registry.models import Catalogue

    tested = [result.compound.smiles for result in proposals.tested(Assay.objects.get(name="ZE41"))]
    offered = catalogue_columns.CatalogueColumns(Catalogue.objects.get(name=catalogue)).structures[::step]
    return similarity.geometries(tested).atoms, similarity.geometries(offered).atoms


def _from_nothing(*options: str) -> float:
    """The seconds of a selection for which nothing has been computed before."""
    from modelling.models import CatalogueColumn, Computed

    CatalogueColumn.objects.all().delete()
    Computed.objects.all().delete()
    return home.manage(*SELECT, "Commercial", *options).seconds


def _shortlists() -> Iterator[Figure]:
    """On RDKit's NCI list, with its halogens, salts and metals. The rough similarity was not tuned on it."""
    from experiments.services import study
    from modelling.services.discovery.catalogue_columns import CatalogueColumns
    from registry.models import Catalogue

    home.manage("import_compounds", resources.files("rdkit") / "Data/NCI/first_5K.smi", "--catalogue", "NCI")
    offered = CatalogueColumns(Catalogue.objects.get(name="NCI"))
    is_parent = np.arange(len(offered.ids)) % 50 == 0
    structures = np.array(offered.structures)
    candidates = structures[~is_parent].tolist()
    of_study = [row.smiles for row in study.published("ze41")]
    for name, parents in (("DS75", of_study), ("NCI", structures[is_parent].tolist())):
        exact = np.concatenate(list(offered.similarities(parents)))[~is_parent]
        ranks = np.argsort(np.argsort(-rough.similarities(candidates, parents), axis=0), axis=0)
        children = np.take_along_axis(ranks, np.argsort(-exact, axis=0)[:CHILDREN], axis=0)
        children = children[:, np.isfinite(exact).any(axis=0)]
        case = f"the five nearest NCI compounds to each of {children.shape[1]} of {name}"
        yield Figure(case, "share that are in its shortlist", float(np.mean(children < CHILDREN * BUILT_PER_CHILD)))


def _commercial(import_s: float) -> Iterator[Figure]:
    by_script = peers.script("exchem", CATALOGUE, FIXTURES / "ze41.csv")
    first = _from_nothing("--strategy", "exchem")
    yield Figure("first selection by exchem, from SMILES to candidates", "seconds", first, "a script", by_script)
    yield Figure("the same, with the catalogue's import", "seconds", first + import_s, "a script", by_script)
    unfiltered = _from_nothing("--strategy", "exchem", "--solubility", "any", "--keep-reactive")
    yield Figure("the same, keeping insoluble and reactive compounds", "seconds", unfiltered, "a script", by_script)
    yield Figure("first selection by bayesian", "seconds", _from_nothing())
    for strategy in ("exchem", "bayesian"):
        usage = home.manage(*SELECT, "Commercial", "--strategy", strategy, "--seed", 1)
        yield Figure(f"a later selection by {strategy}", "seconds", usage.seconds, "a script", by_script)
    yield Figure(
        "rank_catalogue", "seconds", home.manage("rank_catalogue", *SELECT[1:3], "--catalogue", "Commercial").seconds
    )
    references, molecules = _atoms("Commercial")
    ours, theirs = kernel.Kernel(references)(molecules), []
    ours_s = seconds(lambda: kernel.Kernel(references)(molecules), 3)
    case = f"the kernel of {len(molecules):,} compounds against DS75"
    yield Figure(case, "seconds", ours_s, PEER, seconds(lambda: theirs.append(_peer(references, molecules))))
    yield Figure(case, "largest difference in similarity", float(np.abs(ours - theirs[0]).max()))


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
    yield from _commercial(home.manage("import_compounds", CATALOGUE, "--catalogue", "Commercial").seconds)
    yield from _shortlists()
    if os.environ.get("EUDIO_LARGE"):
        yield from _large()
