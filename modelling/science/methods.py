"""What a family of descriptors and a way of making geometries each declare."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata

import rdkit
from numpy.typing import ArrayLike
from rdkit import Chem

RDKIT = f"rdkit-{rdkit.__version__}"


@dataclass(frozen=True)
class Cost:
    """Processor time for one compound: about what a small one takes, and what any may take."""

    typical_s: float
    limit_s: float = 30
    # For libraries that must run on one thread, or that can end the process they run in.
    needs_own_process: bool = False


@dataclass(frozen=True)
class GeometryMethod:
    """`build` takes a molecule with hydrogens and returns it with one conformer, or raises a Refusal."""

    name: str
    version: str
    build: Callable[[Chem.Mol], Chem.Mol]
    cost: Cost


@dataclass(frozen=True)
class Family:
    """`calculate` returns a value for each name, or raises a Refusal.

    It is given the molecule of `geometry`, with hydrogens and one conformer, or else the one that the SMILES spells.
    """

    name: str
    version: str
    names: tuple[str, ...]
    geometry: str | None
    calculate: Callable[[Chem.Mol], ArrayLike]
    cost: Cost
    # Raises a Refusal if this installation cannot compute the family for any compound.
    check_installed: Callable[[], None] = lambda: None


def release(package: str) -> str:
    """The installed version, found without importing the package."""
    try:
        return f"{package}-{metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"{package}-missing"
