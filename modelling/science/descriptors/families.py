"""The families of descriptors, and the pools that features are selected from."""

from dataclasses import replace

from modelling.science.descriptors import cats3d, dragon, orbitals, p_vsa, rdkit2d, solution, thermochemistry
from modelling.science.descriptors.geometries import GEOMETRIES
from modelling.science.methods import Family

__all__ = ["FAMILIES", "POOLS", "PUBLISHED_COUNTERPARTS", "Family"]


def _with_geometry_version(family: Family) -> Family:
    """Values are cached by the family's version alone, and change when its geometry does."""
    if family.geometry is None:
        return family
    return replace(family, version=f"{family.version} on {GEOMETRIES[family.geometry].version}")


FAMILIES: dict[str, Family] = {
    family.name: _with_geometry_version(family)
    for family in (
        rdkit2d.FAMILY,
        *dragon.FAMILIES,
        p_vsa.FAMILY,
        cats3d.FAMILY,
        thermochemistry.FAMILY,
        orbitals.XTB,
        orbitals.DFT,
        solution.FAMILY,
    )
}

POOLS: dict[str, tuple[str, ...]] = {
    "2d": ("rdkit2d",),
    "open": tuple(name for name in FAMILIES if name not in ("dft_orbitals", "solution")),
    "dft": tuple(name for name in FAMILIES if name not in ("xtb_orbitals", "solution")),
}

# The paper's five columns, and the descriptor of the open pool that stands for each.
PUBLISHED_COUNTERPARTS: dict[str, str] = {
    "LUMO / eV": "LUMO_xtb",
    "CATS3D_02_AP": "CATS3D_02_AP",
    "Mor04m": "Mor04m",
    "E1p": "E1p",
    "P_VSA_MR_5": "P_VSA_MR_5",
}
