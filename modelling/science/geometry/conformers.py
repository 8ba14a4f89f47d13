"""Seeded conformers from distance geometry and a force field."""

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers

from core.errors import Refusal
from modelling.science.geometry.molecules import with_positions
from modelling.science.geometry.packing import pack

SEED = 2023
# Counted in attempts and not in seconds, so that a busy machine gives the same answer.
ATTEMPTS = 10


def search(molecule: Chem.Mol, count: int, steps: int) -> list[np.ndarray]:
    """Positions in Å of up to `count` distinct conformers, relaxed for up to `steps`, the lowest in energy first."""
    atoms: list[tuple[int, ...]] = []
    fragments = Chem.GetMolFrags(molecule, asMols=True, fragsMolAtomMapping=atoms)
    found = [_search_fragment(fragment, count, steps) for fragment in fragments]
    if len(found) == 1:
        return found[0]
    positions = np.empty((molecule.GetNumAtoms(), 3))
    positions[np.concatenate(atoms)] = np.concatenate(pack(fragments, [lowest for lowest, *_ in found]))
    return [positions]


def single(molecule: Chem.Mol) -> Chem.Mol:
    return with_positions(molecule, search(molecule, count=1, steps=200)[0])


def _search_fragment(fragment: Chem.Mol, count: int, steps: int) -> list[np.ndarray]:
    if fragment.GetNumAtoms() == 1:
        return [np.zeros((1, 3))]
    _embed(fragment, count)
    # Setting up MMFF rewrites the aromaticity of what it is given, which here is a copy.
    if rdForceFieldHelpers.MMFFHasAllMoleculeParams(fragment):
        relaxed = rdForceFieldHelpers.MMFFOptimizeMoleculeConfs(fragment, maxIters=steps)
    elif rdForceFieldHelpers.UFFHasAllMoleculeParams(fragment):
        relaxed = rdForceFieldHelpers.UFFOptimizeMoleculeConfs(fragment, maxIters=steps)
    else:
        relaxed = [(0, 0.0)] * fragment.GetNumConformers()
    conformers = [conformer.GetPositions() for conformer in fragment.GetConformers()]
    # The same minimum found again, or its mirror image, has the same energy.
    _, distinct = np.unique(np.round([energy for _, energy in relaxed], 2), return_index=True)
    return [conformers[index] for index in distinct]


def _embed(fragment: Chem.Mol, count: int) -> None:
    # Plain distance geometry comes last: ETKDG insists on flat aromatic rings, which a cyclophane does not have.
    for scheme, from_random in ((rdDistGeom.ETKDGv3, False), (rdDistGeom.ETKDGv3, True), (rdDistGeom.DG, True)):
        parameters = scheme()
        parameters.randomSeed = SEED
        parameters.maxIterations = ATTEMPTS
        parameters.useRandomCoords = parameters.ignoreSmoothingFailures = from_random
        if len(rdDistGeom.EmbedMultipleConfs(fragment, count, parameters)):
            return
    raise Refusal("No 3D geometry could be found for this structure.")
