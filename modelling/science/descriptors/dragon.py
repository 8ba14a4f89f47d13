"""The Dragon families that RDKit computes as bare vectors, with the name of each position."""

import math
from collections.abc import Callable, Iterable, Sequence

from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from modelling.science.methods import RDKIT, Cost, Family

# Unweighted, then by mass, van der Waals volume, electronegativity, polarisability, ionisation potential and I-state.
WEIGHTS = "umvepis"
LAGS = range(1, 9)

AUTOCORR2D = [f"{kind}{lag}{w}" for kind in ("ATS", "ATSC", "MATS", "GATS") for w in WEIGHTS[1:] for lag in LAGS]
# The further weight is the covalent radius.
AUTOCORR3D = [f"TDB{lag:02}{w}" for w in WEIGHTS + "r" for lag in range(1, 11)]
RDF = [f"RDF{tenths:03}{w}" for w in WEIGHTS for tenths in range(10, 160, 5)]
MORSE = [f"Mor{signal:02}{w}" for w in WEIGHTS for signal in range(1, 33)]
WHIM = [
    *(kind + w for w in WEIGHTS for kind in ("L1", "L2", "L3", "P1", "P2", "G1", "G2", "G3", "E1", "E2", "E3")),
    *(kind + w for kind in "TA" for w in WEIGHTS),
    *("Gu", "Gm"),
    *(kind + w for kind in "KDV" for w in WEIGHTS),
]
GETAWAY = [
    *("ITH", "ISH", "HIC", "HGM"),
    *(f"{kind}{lag}{w}" for w in WEIGHTS for kind, total in (("H", "T"), ("HATS", "")) for lag in (0, *LAGS, total)),
    *("RCON", "RARS", "REIG"),
    *(f"R{lag}{w}{largest}" for w in WEIGHTS for largest in ("", "+") for lag in (*LAGS, "T")),
]
SHAPE = (
    *("PMI1", "PMI2", "PMI3", "NPR1", "NPR2", "RadiusOfGyration", "InertialShapeFactor"),
    *("Eccentricity", "Asphericity", "SpherocityIndex", "PBF"),
)


def _autocorrelations(molecule: Chem.Mol) -> Sequence[float]:
    # Dragon counts hydrogens as atoms of the graph.
    return rdMolDescriptors.CalcAUTOCORR2D(Chem.AddHs(molecule))


def _whim(molecule: Chem.Mol) -> list[float]:
    """Along an axis on which a molecule is flat, RDKit's E is a ratio of rounding errors; here it is 0."""
    values = dict(zip(WHIM, rdMolDescriptors.CalcWHIM(molecule), strict=True))
    for w in WEIGHTS:
        if flat := [axis for axis in "123" if values[f"L{axis}{w}"] == 0]:
            values.update({f"E{axis}{w}": 0.0 for axis in flat})
            values[f"D{w}"] = round(sum(values[f"E{axis}{w}"] for axis in "123") / 3, 3)
    return list(values.values())


def _getaway(molecule: Chem.Mol) -> Sequence[float]:
    # Defined on a connected graph. Between fragments RDKit counts lags up to 10⁸, which takes it seconds or minutes.
    if len(Chem.GetMolFrags(molecule)) > 1:
        return [math.nan] * len(GETAWAY)
    return rdMolDescriptors.CalcGETAWAY(molecule)


def _shape(molecule: Chem.Mol) -> list[float]:
    return [getattr(rdMolDescriptors, f"Calc{name}")(molecule) for name in SHAPE]


def _family(
    name: str, names: Iterable[str], geometry: str | None, calculate: Callable[[Chem.Mol], Sequence[float]]
) -> Family:
    return Family(name, f"1 {RDKIT}", tuple(names), geometry, calculate, Cost(0.0002))


FAMILIES = (
    _family("autocorr2d", AUTOCORR2D, None, _autocorrelations),
    _family("autocorr3d", AUTOCORR3D, "xtb", rdMolDescriptors.CalcAUTOCORR3D),
    _family("rdf", RDF, "xtb", rdMolDescriptors.CalcRDF),
    _family("morse", MORSE, "xtb", rdMolDescriptors.CalcMORSE),
    _family("whim", WHIM, "xtb", _whim),
    _family("getaway", GETAWAY, "xtb", _getaway),
    _family("shape", SHAPE, "xtb", _shape),
)
