import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from core.errors import Refusal
from core.tables.columns import plain
from harness.reactions import EXAMPLES, PYRAZOLE, SN2, SNAR, renumbered
from registry.chemistry import solvents
from registry.chemistry.reactions import condensed, drawing, paths
from registry.chemistry.reactions.reading import analyse
from registry.chemistry.solvents import Basis, Directory, Share

KNOWN = Directory({plain(name): one for one, names in solvents.standard().items() for name in (one.name, *names)})


def graph(text):
    return condensed.of(analyse(text).smiles)


@given(st.sampled_from(EXAMPLES), st.randoms(use_true_random=False))
def test_renumbering_changes_neither_transformation_nor_fingerprint(smiles, random):
    other = renumbered(smiles, random)
    assert (analyse(other).transformation, analyse(other).key) == (analyse(smiles).transformation, analyse(smiles).key)
    assert np.array_equal(paths.fingerprints([graph(other)])[0], paths.fingerprints([graph(SNAR), graph(smiles)])[1])


def test_other_graphs_are_other_transformations():
    backwards = [">>".join(smiles.split(">>")[::-1]) for smiles in EXAMPLES]
    allyl = "[CH2:1]=[CH:2][CH2:3][Cl:4].[I-:5]>>"
    same_molecules = [f"{allyl}[CH2:1]=[CH:2][CH2:3][I:5].[Cl-:4]", f"{allyl}[I:5][CH2:1][CH:2]=[CH2:3].[Cl-:4]"]
    isotope = SN2.replace("[OH", "[18OH")
    texts = [*EXAMPLES, *backwards, *same_molecules, isotope]
    assert len({analyse(text).transformation for text in texts}) == len(texts)


@pytest.mark.parametrize(
    "text",
    [
        "[CH3:1][CH2:2]Br.[OH-:4]>>[CH3:1][CH2:2][OH:4].[Br-]",
        "[CH3:1][CH2:2][Br:3].[O-:4][H:9]>>[CH3:1][CH2:2][O:4][H:9].[Br-:3]",
        SN2.replace(">>", ">CCO>") + " |f:0.1|",
    ],
)
def test_other_drawings_are_one_transformation(text):
    assert analyse(text).transformation == analyse(SN2).transformation


def test_stereoisomers_are_two_reactions_of_one_transformation():
    one, other = (
        analyse(f"[CH3:1][C{c}H:2]([F:5])[Br:3].[OH-:4]>>[CH3:1][CH:2]([F:5])[OH:4].[Br-:3]") for c in ("@", "@@")
    )
    assert (one.transformation == other.transformation, one.key == other.key) == (True, False)


def test_nothing_is_standardised():
    drawn = analyse("[CH3:1][O-:2].[CH3:3][I:4].CC(=O)[O-].[Na+]>>[CH3:1][O:2][CH3:3].[I-:4].[Na+].[O-]C(C)=O")
    assert (drawn.reactants, drawn.products) == ("CC(=O)[O-].CI.C[O-].[Na+]", "CC(=O)[O-].COC.[I-].[Na+]")
    assert condensed.of(drawn.smiles).centre.sum() == 3
    assert (analyse(PYRAZOLE).reactants, analyse(PYRAZOLE).products) == ("Cc1ccn[nH]1", "Cc1cc[nH]n1")
    assert "[H:9]" in analyse("[CH3:1][Br:3].[O-:4][H:9]>>[CH3:1][O:4][H:9].[Br-:3]").smiles


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("CCBr.[OH-]>>CCO.[Br-]", "not atom-mapped"),
        ("CC[CH2:1][Br:2].[OH-:3]>>CC[CH2:1][OH:3].[Br-:2]", "only partly mapped"),
        ("[CH3:1][Br:1]>>[CH3:1][OH:2]", "Two atoms of the reactants have the number 1"),
        ("[CH3:1][Br:2]>>[CH3:1][OH:2]", "Atom 2 is Br in the reactants, but O"),
        ("[CH3:1][Br:2]>>[Br:2][CH3:1]", "Nothing changes"),
        ("[CH3:1][Br:2]>>", "no products"),
        ("[CH3:1][Br:2]>>[CH5:1][Br:2]", "In the products: The structure is not valid"),
        ("[*:1][Br:2]>>[*:1].[Br:2]", "wildcard"),
        ("CCO", "not a reaction SMILES"),
        ("$RXN\n\n\n\n  1  1\n", "announces 2 molecules, but holds 0"),
        ("O." * 30 + SN2, "more than 20 molecules"),
    ],
)
def test_bad_reaction_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        analyse(text)


@pytest.mark.parametrize("smiles", EXAMPLES)
def test_paths_are_those_that_rdkit_finds(smiles):
    found = graph(smiles)
    mol = Chem.RWMol()
    for _ in found.centre:
        mol.AddAtom(Chem.Atom(0))
    for one, other in np.argwhere(np.triu(found.bonds.any(axis=0))).tolist():
        mol.AddBond(one, other)
    expected = Counter()
    for length in range(2, 6):
        for path in map(list, Chem.FindAllPathsOfLengthN(mol, length, useBonds=False)):
            steps = [found.atoms[:, path[0], :4].tolist()]
            for one, other in itertools.pairwise(path):
                steps += [found.bonds[:, one, other].tolist(), found.atoms[:, other, :4].tolist()]
            expected[min(str(steps), str(steps[::-1]))] += len(set(path)) == length
    network = paths.Network.of([found])
    ours = Counter(network.fragments(network.labels(hydrogens=False), 2, 5)[1].tolist())
    assert sorted(ours.values()) == sorted((+expected).values())
    most_bits = 2 * sum(min(count, 4) for count in ours.values())
    assert 0.8 * most_bits < paths.fingerprints([found]).sum() <= most_bits


def test_drawing_marks_only_the_centre():
    assert drawing.svg(analyse(SNAR).smiles, 400, 100).count("<ellipse") == 2 * 3


def by_volume(share, density, weight):
    moles = share * density / weight
    return moles / (moles + (1 - share) * 0.998 / 18.02)


@pytest.mark.parametrize(
    ("text", "name", "fraction"),
    [
        ("DMSO", "dimethyl sulfoxide", 1),
        ("methanesulfinylmethane", "dimethyl sulfoxide", 1),
        ("n,n-Dimethyl formamide", "N,N-dimethylformamide", 1),
        ("1,3,5‐trimethylbenzene", "mesitylene", 1),
        ("Dioxane:Water (60:40 v/v)", "1,4-dioxane", by_volume(0.6, 1.034, 88.11)),
        ("water/1,4-dioxane 2:3", "1,4-dioxane", by_volume(0.6, 1.034, 88.11)),
        ("10% dioxane:water(v/v)", "1,4-dioxane", by_volume(0.1, 1.034, 88.11)),
        ("Ethanol:Water(95% v/v)", "ethanol", by_volume(0.95, 0.789, 46.07)),
        ("80% aq. EtOH", "ethanol", by_volume(0.8, 0.789, 46.07)),
        ("ethanol (20% water)", "ethanol", by_volume(0.8, 0.789, 46.07)),
        ("ethanol/water 80:20 %", "ethanol", by_volume(0.8, 0.789, 46.07)),
        ("H2O + 12,5 vol% 2-propanol", "propan-2-ol", by_volume(0.125, 0.785, 60.1)),
        ("50 wt.% methanol", "methanol", 18.02 / (18.02 + 32.04)),
        ("20 mol% MeCN in water", "acetonitrile", 0.2),
        ("0% ethanol", "water", 1),
    ],
)
def test_solvents_as_people_write_them(text, name, fraction):
    found = KNOWN.read(text)
    assert (found.solvent.name, found.fraction) == (name, pytest.approx(fraction, abs=1e-6))
    assert KNOWN.read(solvents.describe(name, found.fraction, digits=6)).fraction == found.fraction


@pytest.mark.parametrize(
    ("text", "share", "cause"),
    [
        ("ouzo", None, "'ouzo' is unknown"),
        ("ouzo:water (1:1)", None, "'ouzo' is unknown"),
        ("MeOH/MeCN 1:1", None, "not one organic solvent with water"),
        ("MeOH/H2O/THF 1:1:1", None, "more than two"),
        ("aqueous ethanol", None, "how much ethanol"),
        ("water/ethanol (20%)", None, "not clear"),
        ("120% ethanol", None, "not clear"),
        ("dioxane:water (60:40 v/v)", Share(0.6), "says otherwise"),
        ("ethanol", Share(60), "from 0 to 1"),
        ("water", Share(0.5, Basis.VOLUME), "is not named"),
    ],
)
def test_unclear_solvent_is_refused_with_its_cause(text, share, cause):
    with pytest.raises(Refusal, match=cause):
        KNOWN.read(text, share)
