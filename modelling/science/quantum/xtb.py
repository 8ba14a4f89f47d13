"""xTB energies, gradients and orbitals, through tblite."""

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
from modelling.science.geometry import molecules
from modelling.science.methods import release
from modelling.science.quantum.units import BOHR_ANGSTROM, BOLTZMANN_J_K, HARTREE_EV, HARTREE_J

TBLITE = release("tblite")
# The last is xTB's usual electronic temperature.
COOLING_K = (10_000, 3000, 1000, 300)


def refuse_uncovered(molecule: Chem.Mol) -> None:
    molecules.refuse_elements(molecule, "xTB", lambda number: number <= molecules.RADON)


class Surface:
    """One molecule's energy as a function of its positions. Each calculation starts from the last one's charges."""

    def __init__(
        self, molecule: Chem.Mol, positions: np.ndarray, accuracy: float = 1.0, method: str = "GFN2-xTB"
    ) -> None:
        refuse_uncovered(molecule)
        numbers = [atom.GetAtomicNum() for atom in molecule.GetAtoms()]
        # xTB keeps a lanthanide's f electrons in its core, paired or not.
        f_electrons = sum(number - 57 for number in numbers if number in molecules.LANTHANIDES)
        self._tblite = _interface()
        self._calculator = self._tblite.Calculator(
            method,
            np.array(numbers),
            positions / BOHR_ANGSTROM,
            charge=Chem.GetFormalCharge(molecule),
            uhf=(molecules.unpaired_electrons(molecule) + f_electrons) % 2,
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
            self._result = self._solve_gently()

    def _solve_gently(self) -> Any:
        """Charge sloshes between the ions of a salt, unless it is mixed in slowly and the electrons start hot."""
        self._calculator.set("mixer-damping", 0.1)
        result = None
        try:
            for temperature_k in COOLING_K:
                self._calculator.set("temperature", temperature_k * BOLTZMANN_J_K / HARTREE_J)
                result = self._calculator.singlepoint(result)
        except self._tblite.TBLiteRuntimeError as error:
            raise Refusal(f"xTB found no electronic state ({error}).") from None
        return result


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
