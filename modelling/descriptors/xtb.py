"""GFN2-xTB energies, gradients and orbitals, through tblite."""

import ctypes
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from rdkit import Chem

from core.errors import Refusal
from modelling.descriptors import molecules
from modelling.descriptors.family import release
from modelling.descriptors.units import BOHR_ANGSTROM, HARTREE_EV

TBLITE = release("tblite")
RADON = 86


def refuse_uncovered(molecule: Chem.Mol) -> None:
    molecules.refuse_elements(molecule, "GFN2-xTB", lambda number: number <= RADON)


class Surface:
    """One molecule's energy as a function of its positions. Each calculation starts from the last one's charges."""

    def __init__(self, molecule: Chem.Mol, positions: np.ndarray, accuracy: float = 1.0) -> None:
        refuse_uncovered(molecule)
        self._tblite = _interface()
        self._calculator = self._tblite.Calculator(
            "GFN2-xTB",
            np.array([atom.GetAtomicNum() for atom in molecule.GetAtoms()]),
            positions / BOHR_ANGSTROM,
            charge=Chem.GetFormalCharge(molecule),
            uhf=molecules.unpaired_electrons(molecule),
        )
        self._calculator.set("verbosity", 0)
        self._calculator.set("accuracy", accuracy)
        self._result: Any = None

    def __call__(self, positions: np.ndarray) -> tuple[float, np.ndarray]:
        """Energy in hartree and its gradient in hartree/Å, at positions in Å."""
        self._solve(positions)
        return float(self._result.get("energy")), self._result.get("gradient") / BOHR_ANGSTROM

    def orbitals(self, positions: np.ndarray) -> tuple[np.ndarray, int]:
        """Ascending orbital energies in eV, and how many electrons there are to fill them."""
        self._solve(positions)
        return self._result.get("orbital-energies") * HARTREE_EV, round(self._result.get("orbital-occupations").sum())

    def _solve(self, positions: np.ndarray) -> None:
        self._calculator.update(positions / BOHR_ANGSTROM)
        try:
            self._result = self._calculator.singlepoint(self._result)
        except self._tblite.TBLiteRuntimeError:
            # Charge sloshes between the ions of a salt unless it is mixed in slowly.
            self._calculator.set("mixer-damping", 0.05)
            self._calculator.set("max-iter", 1000)
            try:
                self._result = self._calculator.singlepoint()
            except self._tblite.TBLiteRuntimeError as error:
                raise Refusal(f"GFN2-xTB found no electronic state ({error}).") from None


@cache
def _interface() -> ModuleType:
    try:
        ctypes.CDLL("libgomp.so.1")
    except OSError:
        # tblite's wheel expects the system's OpenMP runtime. torch ships one, which loads without torch itself.
        torch = find_spec("torch")
        if torch and torch.origin:
            ctypes.CDLL(str(Path(torch.origin).parent / "lib" / "libgomp.so.1"))
    return import_module("tblite.interface")
