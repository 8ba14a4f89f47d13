"""The ways to get a compound's 3D geometry."""

from modelling.science.geometry import conformers
from modelling.science.geometry.supplied import from_supplied
from modelling.science.methods import RDKIT, Cost, GeometryMethod
from modelling.science.quantum import optimised
from modelling.science.quantum.xtb import TBLITE

__all__ = ["GEOMETRIES", "GeometryMethod", "from_supplied"]

GEOMETRIES: dict[str, GeometryMethod] = {
    method.name: method
    for method in (
        GeometryMethod("mmff", f"2 {RDKIT}", conformers.single, Cost(0.015, limit_s=60)),
        GeometryMethod("xtb", f"2 {RDKIT} {TBLITE}", optimised.build, Cost(0.5, limit_s=600, needs_own_process=True)),
    )
}
