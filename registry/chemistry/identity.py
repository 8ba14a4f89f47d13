"""Decides when two parents are one compound: when any of their three keys is the same.

No single key of RDKit's will do. The InChI knows tautomers between heteroatoms but not keto and enol; the tautomer
hash knows those, but splits some thiols from their thiones and forgets the stereo next to a carbonyl. Both split some
tautomers of 1,3-dicarbonyls, N-oxides and phosphites, so these alone have a third key.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import rdkit
from rdkit import Chem
from rdkit.Chem import rdinchi, rdMolDescriptors, rdMolHash

from core.errors import Refusal

# Raise the number with any change to this module, `parents` or `fingerprints`; then have a migration queue new keys.
RULES = f"2/{rdkit.__version__}"
MOST_STEREO_GROUPS = 8

_STEREO_LAYERS = re.compile(r"/[btm][^/]*")
_DRAWN_ENOL = Chem.MolFromSmarts("[CX3]=[CX3][OX2H,SX2H]")
_OPEN_STEREO = re.compile(r"(?<=[/,])[tb]?[\d-]+\?,?|,[\d-]+\?")
# Each matches whichever tautomer is drawn. An active carbon lies between a carbonyl and its like, or in a ring
# between a carbonyl and a heteroatom.
_ACTIVE_CARBON = Chem.MolFromSmarts(
    "[#6;D2,D3;$(*(~[#6X3]~[#8,#16;D1])~[#6X3]~[#7,#8,#16]),$(*(@[#6X3]~[#8,#16;D1])@[#7,#8,#16])]"
)
_OXIDE = Chem.MolFromSmarts("[$([#7;!$([#7](~[#8])~[#8])]),$([#15;D1,D2,D3])]~[#8,#16;D1]")


@dataclass(frozen=True)
class Keys:
    inchikey: str
    inchi: str
    tautomer: str
    proton: str | None

    @property
    def all(self) -> list[str]:
        return [key for key in (self.inchi, self.tautomer, self.proton) if key]

    def same_compound(self, other: "Keys") -> bool:
        return not set(self.all).isdisjoint(other.all)


def keys(parent: Chem.Mol) -> Keys:
    groups = parent.GetStereoGroups()
    if not len(groups):
        inchi, tautomer, proton = _isomer_keys(_isomer(parent, ()))
        return Keys(
            rdinchi.InchiToInchiKey(inchi), _digest(inchi), _digest(tautomer), _digest(proton) if proton else None
        )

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

    inchi, _, proton = alternatives[0][0]
    digests = _digest(spelt_out(0)), _digest(spelt_out(1)), _digest(spelt_out(2)) if proton else None
    return Keys(rdinchi.InchiToInchiKey(inchi), *digests)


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


def _isomer_keys(isomer: Chem.Mol) -> tuple[str, str, str]:
    inchi = rdinchi.MolToInchi(isomer, "")[0]
    if not inchi:
        raise Refusal("The structure has no InChI; draw a metal complex as separate ions and ligands.")
    tautomer = rdMolHash.MolHash(isomer, rdMolHash.HashFunction.HetAtomTautomerv2)
    stereo = "".join(_STEREO_LAYERS.findall(inchi))
    skeleton = _without_mobile_protons(isomer)
    return inchi, tautomer + stereo, skeleton and skeleton + _OPEN_STEREO.sub("", stereo).replace("/t", "/")


def _without_mobile_protons(isomer: Chem.Mol) -> str:
    """The formula, and the skeleton with no hydrogen on a heteroatom or an active carbon. Empty for most compounds."""
    active = {match[0] for match in isomer.GetSubstructMatches(_ACTIVE_CARBON)}
    if not active and not isomer.HasSubstructMatch(_OXIDE):
        return ""
    bare = Chem.Mol(isomer)
    Chem.RemoveStereochemistry(bare)
    for index in active:
        atom = bare.GetAtomWithIdx(index)
        atom.SetNoImplicit(True)
        atom.SetNumExplicitHs(0)
        atom.UpdatePropertyCache(strict=False)
    skeleton = rdMolHash.MolHash(bare, rdMolHash.HashFunction.HetAtomTautomer).partition("_")[0]
    return f"{rdMolDescriptors.CalcMolFormula(isomer, separateIsotopes=True)} {skeleton}"
