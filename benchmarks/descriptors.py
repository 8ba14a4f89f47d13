"""Descriptors a second against RDKit and Mordred, on the same cores, and agreement with the published columns."""

import csv
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from rdkit import Chem
from scipy.stats import pearsonr, spearmanr

from benchmarks.figures import Figure, seconds
from benchmarks.scripts import forest
from core.parallel import cores
from modelling.science.descriptors.compute import Answer, Request, compute
from modelling.science.descriptors.families import FAMILIES, POOLS, PUBLISHED_COUNTERPARTS
from modelling.science.geometry.molecules import from_molblock, from_smiles

STUDY = Path(__file__).parent.parent / "fixtures" / "ze41.csv"
LUMO = "LUMO / eV"
WRONG_SIGNED_LUMO = ("Benzotriazole", "5,5-Dimethylhydantoin")
RATE = "compounds per second"
# The study is repeated until starting the processes, which both sides pay for, is not all that is measured.
REPEATS = 20
DFT_SAMPLE = 8

STRUCTURAL = tuple(name for name in POOLS["open"] if not FAMILIES[name].cost.needs_own_process)
# Mordred's modules of the same kind. Its 3D descriptors are left out where ours need no geometry.
MORDRED_MODULES = {
    "rdkit2d": ("descriptors",),
    "autocorr2d": ("Autocorrelation",),
    "morse": ("MoRSE",),
    "shape": ("GeometricalIndex", "MomentOfInertia", "PBF"),
    "p_vsa": ("MoeType",),
}


def measure() -> Iterator[Figure]:
    with STUDY.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    if not find_spec("mordred"):
        print("Mordred is not installed, so there is no peer: pip install mordredcommunity", file=sys.stderr)
    # Canonical, as the registry holds them: the order of atoms steers the conformer search.
    bare = [Request(Chem.CanonSmiles(row["smiles"])) for row in rows]
    optimised, xtb_rate = _run([replace(request, geometries=("xtb",)) for request in bare])
    placed = [replace(request, known=answer.geometries) for request, answer in zip(bare, optimised, strict=True)]

    yield _against_rdkit(bare * 5 * REPEATS)
    yield from _against_mordred("all structural families", STRUCTURAL, ("descriptors",), placed * REPEATS)
    for name in STRUCTURAL:
        yield from _against_mordred(name, (name,), MORDRED_MODULES.get(name, ()), placed * REPEATS)
    yield _rate("mmff geometry", _run([replace(request, geometries=("mmff",)) for request in bare] * REPEATS)[1])
    yield _rate("xtb geometry", xtb_rate)
    yield _rate("xtb_orbitals", _run(_asking(placed, ("xtb_orbitals",)) * REPEATS)[1])
    yield _rate("xtb_thermo", _run(_asking(placed, ("xtb_thermo",)))[1])

    for column, descriptor in PUBLISHED_COUNTERPARTS.items():
        (family,) = (name for name in POOLS["open"] if descriptor in FAMILIES[name].names)
        yield from _agreement(column, descriptor, family, rows, _run(_asking(placed, (family,)))[0])

    if not find_spec("pyscf"):
        print("PySCF is not installed, so DFT is not measured: install the 'dft' extra", file=sys.stderr)
        return
    smallest = sorted(range(len(rows)), key=lambda i: from_smiles(rows[i]["smiles"]).GetNumAtoms())[:DFT_SAMPLE]
    answers, rate = _run(_asking([placed[i] for i in smallest], ("dft_orbitals",)))
    yield _rate(f"dft_orbitals, the {DFT_SAMPLE} smallest compounds", rate)
    yield from _agreement(LUMO, "LUMO_tpssh", "dft_orbitals", [rows[i] for i in smallest], answers)


def _asking(requests: Sequence[Request], families: tuple[str, ...]) -> list[Request]:
    return [replace(request, families=families) for request in requests]


def _run(requests: Sequence[Request]) -> tuple[list[Answer], float]:
    start = time.perf_counter()
    answers = list(compute(requests))
    rate = len(requests) / (time.perf_counter() - start)
    if failures := [answer.failures for answer in answers if answer.failures]:
        raise RuntimeError(f"{len(failures)} compounds failed, the first with {failures[0]}")
    return answers, rate


def _rate(case: str, rate: float) -> Figure:
    return Figure(case, RATE, rate, more_is_better=True)


def _against_rdkit(requests: Sequence[Request]) -> Figure:
    """Most families are RDKit's own, so the best script is a pool of processes that calls it directly."""

    def directly() -> None:
        with get_context("fork").Pool() as pool:
            pool.map(forest.describe, [request.smiles for request in requests], 100)

    figure = _rate("rdkit2d", _run(_asking(requests, ("rdkit2d",)))[1])
    return replace(figure, peer="RDKit, called directly", peer_value=len(requests) / seconds(directly))


def _against_mordred(
    case: str, families: tuple[str, ...], modules: tuple[str, ...], requests: Sequence[Request]
) -> Iterator[Figure]:
    count = sum(len(FAMILIES[name].names) for name in families)
    figure = _rate(f"{case} ({count})", _run(_asking(requests, families))[1])
    if not modules or not find_spec("mordred"):
        yield figure
        return
    calculator = import_module("mordred").Calculator(
        [import_module(f"mordred.{module}") for module in modules],
        ignore_3D=not any(FAMILIES[name].geometry for name in families),
    )
    molecules = [from_molblock(request.known["xtb"]) for request in requests]
    rate = len(molecules) / seconds(lambda: list(calculator.map(molecules, nproc=cores(), quiet=True)))
    peer_count = len(calculator.descriptors)
    yield replace(figure, peer=f"Mordred ({peer_count})", peer_value=rate)
    # The two sides compute different numbers of descriptors.
    yield Figure(case, "values per second", figure.ours * count, "Mordred", rate * peer_count, more_is_better=True)


def _agreement(
    column: str, descriptor: str, family: str, rows: Sequence[dict[str, str]], answers: Sequence[Answer]
) -> Iterator[Figure]:
    position = FAMILIES[family].names.index(descriptor)
    published, ours = np.transpose(
        [
            (float(row[column]), answer.values[family][position])
            for row, answer in zip(rows, answers, strict=True)
            if column != LUMO or row["name"] not in WRONG_SIGNED_LUMO
        ]
    )
    case = f"{descriptor} against the published {column}, {len(ours)} compounds"
    yield Figure(case, "Pearson r", pearsonr(published, ours).statistic, more_is_better=True)
    yield Figure(case, "Spearman rho", spearmanr(published, ours).statistic, more_is_better=True)
