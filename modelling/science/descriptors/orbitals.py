"""HOMO, LUMO and their gap in eV, by xTB and by TPSSh/def2-SVP."""

import math
from importlib.util import find_spec

import numpy as np
from rdkit import Chem

from core.errors import Refusal
from modelling.science.geometry import molecules
from modelling.science.methods import Cost, Family, release
from modelling.science.quantum import xtb
from modelling.science.quantum.units import HARTREE_EV

KRYPTON = 36


def by_xtb(molecule: Chem.Mol) -> tuple[float, float, float]:
    """By GFN1, whose hydrogen has a second s function: GFN2 puts a saturated compound's LUMO some 5 eV too high."""
    positions = molecule.GetConformer().GetPositions()
    energies, electrons = xtb.Surface(molecule, positions, accuracy=0.1, method="GFN1-xTB").orbitals(positions)
    return _frontier(energies, np.arange(len(energies)) < electrons / 2)


def by_dft(molecule: Chem.Mol) -> tuple[float, float, float]:
    """A density-fitted single point."""
    from pyscf import dft, gto

    molecules.refuse_elements(molecule, "def2-SVP", _is_in_def2)
    symbols = [atom.GetSymbol() for atom in molecule.GetAtoms()]
    system = gto.M(
        atom=list(zip(symbols, molecule.GetConformer().GetPositions(), strict=True)),
        basis="def2-svp",
        ecp={atom.GetSymbol(): "def2-svp" for atom in molecule.GetAtoms() if atom.GetAtomicNum() > KRYPTON},
        charge=Chem.GetFormalCharge(molecule),
        spin=molecules.unpaired_electrons(molecule),
        verbose=0,
    )
    field = dft.KS(system, xc="tpssh").density_fit()
    field.chkfile = None
    # These move the orbital energies by about 1 meV from the defaults' and halve the time.
    field.grids.level = 2
    field.conv_tol = 1e-7
    field.kernel()
    if not field.converged:
        raise Refusal("The TPSSh calculation did not converge.")
    return _frontier(np.ravel(field.mo_energy) * HARTREE_EV, np.ravel(field.mo_occ) > 0)


def _is_in_def2(number: int) -> bool:
    return number <= molecules.RADON and number not in molecules.LANTHANIDES


def _frontier(energies: np.ndarray, occupied: np.ndarray) -> tuple[float, float, float]:
    """In a valence basis a bare ion can lack either orbital."""
    homo, lumo = max(energies[occupied], default=math.nan), min(energies[~occupied], default=math.nan)
    return homo, lumo, lumo - homo


def _check_pyscf() -> None:
    if find_spec("pyscf") is None:
        raise Refusal("DFT orbital energies need PySCF: install Eudio with its 'dft' extra.")


XTB = Family(
    "xtb_orbitals",
    f"2 {xtb.TBLITE}",
    ("HOMO_xtb", "LUMO_xtb", "gap_xtb"),
    "xtb",
    by_xtb,
    Cost(0.01, limit_s=120, needs_own_process=True),
)
DFT = Family(
    "dft_orbitals",
    f"1 {release('pyscf')}",
    ("HOMO_tpssh", "LUMO_tpssh", "gap_tpssh"),
    "xtb",
    by_dft,
    Cost(15, limit_s=3600, needs_own_process=True),
    _check_pyscf,
)
