"""Decides when two parents are one compound: when either of their two keys is the same.

No single key of RDKit's will do. The InChI knows tautomers between heteroatoms but not keto and enol; the tautomer
hash knows those, but splits some thiols from their thiones and forgets the stereo next to a carbonyl.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import rdkit
from rdkit import Chem
from rdkit.Chem import rdinchi, rdMolHash

from core.errors import Refusal

# Raise the number with any change to this module, `parents` or `fingerprints`; `recompute_keys` then renews the keys.
RULES = f"1/{rdkit.__version__}"
MOST_STEREO_GROUPS = 8

_STEREO_LAYERS = re.compile(r"/[btm][^/]*")
_DRAWN_ENOL = Chem.MolFromSmarts("[CX3]=[CX3][OX2H,SX2H]")


@dataclass(frozen=True)
class Keys:
    inchikey: str
    inchi: str
    tautomer: str

    def same_compound(self, other: "Keys") -> bool:
        return self.inchi == other.inchi or self.tautomer == other.tautomer


def keys(parent: Chem.Mol) -> Keys:
    groups = parent.GetStereoGroups()
    if not len(groups):
        inchi, tautomer = _isomer_keys(_isomer(parent, ()))
        return Keys(rdinchi.InchiToInchiKey(inchi), _digest(inchi), _digest(tautomer))

    mixed = [group for group in groups if group.GetGroupType() == Chem.StereoGroupType.STEREO_AND]
    unknown = [group for group in groups if group.GetGroupType() == Chem.StereoGroupType.STEREO_OR]
    if len(mixed) + len(unknown) > MOST_STEREO_GROUPS:
        raise Refusal(f"The structure has more than {MOST_STEREO_GROUPS} stereo groups.")
    # The alternatives that the drawing leaves open, each a mixture of isomers. A meso compound's all coincide.
    alternatives = [
        [_isomer_keys(_isomer(parent, [*one, *other])) for other in _subsets(mixed)] for one in _subsets(unknown)
    ]

    def spelt_out(which: int) -> str:
        mixtures = {" and ".join(sorted({isomer[which] for isomer in mixture})) for mixture in alternatives}
        return " or ".join(sorted(mixtures))

    return Keys(rdinchi.InchiToInchiKey(alternatives[0][0][0]), _digest(spelt_out(0)), _digest(spelt_out(1)))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _subsets(groups: list[Chem.StereoGroup]) -> list[list[Chem.StereoGroup]]:
    return [
        [group for group, taken in zip(groups, choice, strict=True) if taken]
        for choice in product((False, True), repeat=len(groups))
    ]


def _isomer(parent: Chem.Mol, inverted: Iterable[Chem.StereoGroup]) -> Chem.Mol:
    enols = parent.GetSubstructMatches(_DRAWN_ENOL)
    if not enols and not len(parent.GetStereoGroups()):
        return parent
    isomer = Chem.RWMol(parent)
    isomer.SetStereoGroups([])
    for group in inverted:
        for atom in group.GetAtoms():
            isomer.GetAtomWithIdx(atom.GetIdx()).InvertChirality()
    for first, second, _ in enols:
        # An enol's geometry is lost as soon as it passes through the ketone.
        isomer.GetBondBetweenAtoms(first, second).SetStereo(Chem.BondStereo.STEREOANY)
    return Chem.MolFromSmiles(Chem.MolToSmiles(isomer))


def _isomer_keys(isomer: Chem.Mol) -> tuple[str, str]:
    inchi = rdinchi.MolToInchi(isomer, "")[0]
    if not inchi:
        raise Refusal("The structure has no InChI; draw a metal complex as separate ions and ligands.")
    tautomer = rdMolHash.MolHash(isomer, rdMolHash.HashFunction.HetAtomTautomerv2)
    return inchi, tautomer + "".join(_STEREO_LAYERS.findall(inchi))
