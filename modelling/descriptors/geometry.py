"""The ways to get a compound's 3D geometry."""

from modelling.descriptors import conformers, optimised
from modelling.descriptors.family import RDKIT, Cost, Method
from modelling.descriptors.supplied import from_supplied
from modelling.descriptors.xtb import TBLITE

__all__ = ["GEOMETRIES", "Method", "from_supplied"]

GEOMETRIES: dict[str, Method] = {
    method.name: method
    for method in (
        Method("mmff", f"2 {RDKIT}", conformers.single, Cost(0.015, limit_s=60)),
        Method("xtb", f"2 {RDKIT} {TBLITE}", optimised.build, Cost(0.5, limit_s=600, needs_own_process=True)),
    )
}
