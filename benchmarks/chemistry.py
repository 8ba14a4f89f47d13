"""The fitted pKa values and binding constants, on scaffolds that the fit has not seen."""

import sys
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from rdkit import Chem

from benchmarks import chemistry_fit
from benchmarks.chemistry_fit import HIGHEST, LOWEST, Titration
from benchmarks.figures import Figure
from modelling.science import splits
from modelling.science.descriptors import acidity

# The settings of the fit were chosen on one fold of the seed 0.
FOLDS, SEED = 5, 1


def _folds(molecules: Sequence[Chem.Mol]) -> np.ndarray:
    smiles = [Chem.MolToSmiles(molecule, isomericSmiles=False) for molecule in molecules]
    return splits.at_random(splits.scaffolds_of(smiles, smiles), FOLDS, SEED)


def _errors(titration: Titration, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """A step for which the model has no site counts as predicted at the end of the scale."""
    states = acidity.states(titration.molecule, weights)
    ladder = np.clip([HIGHEST, *states.pkas, LOWEST], LOWEST, HIGHEST)
    predicted = ladder[np.clip(chemistry_fit.alignments(titration, states.groups), 0, len(ladder) - 1)]
    return min(np.abs(predicted - list(titration.pkas.values())), key=np.sum)


def measure() -> Iterator[Figure]:
    if not chemistry_fit.DATA.exists():
        print(f"The chemistry is skipped: it needs {chemistry_fit.DATA}.", file=sys.stderr)
        return
    measured = list(chemistry_fit.titrations())
    folds, scored = _folds([one.molecule for one in measured]), []
    for fold in range(FOLDS):
        weights = chemistry_fit.fit_acidity([measured[at] for at in np.flatnonzero(folds != fold)])
        usual = weights | {name: 0 * weights[name] for name in ("linear", "output")}
        held_out = [measured[at] for at in np.flatnonzero(folds == fold)]
        scored += [(one.is_anchored, _errors(one, weights), _errors(one, usual)) for one in held_out]
    for name, sources in (("both tables", (True, False)), ("DataWarrior", (True,)), ("NIST", (False,))):
        ours, peer = (np.concatenate([row[side] for row in scored if row[0] in sources]) for side in (1, 2))
        yield Figure(f"pKa, {name}, {len(ours):,} values", "MAE", ours.mean(), "each group's usual value", peer.mean())
    for metal, ions in chemistry_fit.METALS.items():
        ligands = list(chemistry_fit.bindings(ions))
        folds, gaps = _folds([one.molecule for one in ligands]), []
        for fold in range(FOLDS):
            training = [ligands[at] for at in np.flatnonzero(folds != fold)]
            terms, middle = chemistry_fit.fit_binding(training), np.median([one.log_k for one in training])
            held_out = [ligands[at] for at in np.flatnonzero(folds == fold)]
            gaps += [((one.ways @ terms).max() - one.log_k, middle - one.log_k) for one in held_out]
        ours, peer = np.abs(gaps).mean(axis=0)
        yield Figure(f"log K for {metal}, {len(gaps)} values", "MAE", ours, "the median", peer)
