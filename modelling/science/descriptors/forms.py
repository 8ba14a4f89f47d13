"""One form for each compound, so that its chemistry in water does not depend on how it was drawn."""

from functools import cache

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from modelling.science.descriptors.patterns import first_atoms, pattern

# A molecule without any of these is in its usual tautomer already.
_MOBILE = (
    "[$([nH]),$([O,S;H1]c:n),$([O,S;H1]c:a:a:n),$([O,S;H1]c:[o,s]),$([O,S;H1]c:c:[o,s]),$([O,S;H1]C=[C,N,S]),"
    "$([SH]C=O),$([NX2]=[#6]),$([NX2]=O),$([NX3;!H0]C=C),$([OH][n,PX3]),$([CX4;!H0](C=[O,S])[C,N]=[O,S]),"
    "$([CX4;!H0;R]@C(=[O,S])@[#6]=,:*),$([CX4;!H0;R](@C=[O,S])@[#6]=,:*)]"
)
# Added to RDKit's score, which would turn a hydroxamic acid into an oxime and ascorbic acid into a furan.
_PREFERENCES = {
    "[O,S]=[#6][#7X3]": 6,
    "[OH]c:n": -150,
    "[OH]c1[o,s]ccc1": -300,
    "O=C1C([OH])=C([OH])CO1": 10,
}
_METAL_ION = "[+{1-};X0;!#1;!#7]"


@cache
def _tautomers() -> rdMolStandardize.TautomerEnumerator:
    enumerator = rdMolStandardize.TautomerEnumerator()
    enumerator.SetReassignStereo(False)
    enumerator.SetMaxTautomers(200)
    return enumerator


def _score(tautomer: Chem.Mol) -> int:
    preferred = sum(points * len(first_atoms(tautomer, smarts)) for smarts, points in _PREFERENCES.items())
    return int(rdMolStandardize.TautomerEnumerator.ScoreTautomer(tautomer)) + preferred


def _neutral(molecule: Chem.Mol) -> Chem.Mol:
    """Each of its different parts once, but for metal ions. An ion that takes no proton, such as PF₆⁻, stays."""
    parts = set()
    for part in Chem.GetMolFrags(molecule, asMols=True):
        if not part.HasSubstructMatch(pattern(_METAL_ION)):
            uncharged = rdMolStandardize.Uncharger(force=True).uncharge(part)
            parts.add(Chem.MolToSmiles(part if Chem.DetectChemistryProblems(uncharged) else uncharged))
    return (parts and Chem.MolFromSmiles(".".join(sorted(parts)))) or molecule


def usual_form(molecule: Chem.Mol) -> Chem.Mol:
    """Without metal ions and with its charges neutralised, so that Na₃PO₄ is phosphoric acid, in its usual tautomer."""
    if molecule.HasSubstructMatch(pattern("[!+0]")):
        molecule = _neutral(molecule)
    if molecule.HasSubstructMatch(pattern(_MOBILE)):
        # Through its SMILES, since a tautomer keeps the marks of stereo that it no longer has.
        return Chem.MolFromSmiles(Chem.MolToSmiles(_tautomers().Canonicalize(molecule, _score))) or molecule
    return molecule
