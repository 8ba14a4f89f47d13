"""The families of descriptors, and the pools that features are selected from."""

from modelling.descriptors import rdkit2d
from modelling.descriptors.family import Family

__all__ = ["FAMILIES", "POOLS", "Family"]

FAMILIES: dict[str, Family] = {family.name: family for family in (rdkit2d.FAMILY,)}

POOLS: dict[str, tuple[str, ...]] = {"2d": ("rdkit2d",), "open": ("rdkit2d",), "dft": ("rdkit2d",)}
