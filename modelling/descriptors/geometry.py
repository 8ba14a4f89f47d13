"""The ways to get a compound's 3D geometry."""

from modelling.descriptors import conformers
from modelling.descriptors.family import RDKIT, Cost, Method

__all__ = ["GEOMETRIES", "Method"]

GEOMETRIES: dict[str, Method] = {
    method.name: method for method in (Method("mmff", f"1 {RDKIT}", conformers.single, Cost(0.015, limit_s=60)),)
}
