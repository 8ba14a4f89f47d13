import threading
from random import Random

import pytest
from django.db import connection
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

from core.errors import Refusal
from experiments.services import study
from registry.chemistry import identifiers, structures
from registry.chemistry.substances import analyse
from registry.models import Batch, Compound
from tests import cases

PAIRS = [(row["first"], row["second"], row["verdict"] == "same") for row in cases.read("identity.csv")] + [
    ("O=C[C@H](O)CO", "O=C[C@@H](O)CO", False),  # the tautomer hash forgets a centre next to a carbonyl
    ("O=C[C@H](O)[C@@H](O)[C@H](O)[C@H](O)CO", "O=C[C@@H](O)[C@@H](O)[C@H](O)[C@H](O)CO", False),
    ("Oc1ccccc1/C=N/O", r"Oc1ccccc1/C=N\O", False),
    ("CC(=O)CC(C)=O", "C/C(O)=C/C(C)=O", True),
    ("C[C@H](N)C(=O)O |&1:1|", "C[C@@H](N)C(=O)O |&1:1|", True),
    ("C[C@H](N)C(=O)O |&1:1|", "C[C@H](N)C(=O)O |o1:1|", False),
    ("C[C@H](N)C(=O)O |a:1|", "C[C@H](N)C(=O)O", True),
    ("C[C@H](N)C(=O)O |&1:1|", "[Na+].C[C@H](N)C(=O)[O-] |&1:2|", True),
    ("[Ce+3].[Cl-].[Cl-].[Cl-]", "O.O.O.O.O.O.O.Cl[Ce](Cl)Cl", True),
    ("[Na+].[Na+].[O-]C([O-])=O", "[K+].[K+].[O-]C([O-])=O", False),
    ("[Na+].[OH-]", "[K+].[OH-]", False),
    ("CCO", "[Na+].CC[O-]", True),
    ("C[n+]1ccccc1.F[P-](F)(F)(F)(F)F", "O.C[n+]1ccccc1.F[P-](F)(F)(F)(F)F", True),
    ("C1=CCC=C1", "[Na+].c1cc[cH-]c1", True),
    ("CC(C(=O)O)C(=O)O", "C[C@H](C(=O)[O-])C(=O)O", True),
    ("C[N+](C)(C)C.[Cl-]", "C[N+](C)(C)C.[Br-]", True),
    ("CCO", "[CH3:1][CH2:2][OH:3]", True),
    ("CCO", "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3", True),
]
STRUCTURES = [smiles for pair in PAIRS for smiles in pair[:2]] + [row.smiles for row in study.published("ze41")]


@pytest.mark.parametrize(("first", "second", "same"), PAIRS)
def test_pair_gets_its_verdict(register, first, second, same):
    assert (register(first) == register(second)) == same


@pytest.mark.parametrize("text", STRUCTURES)
@settings(max_examples=5)
@given(seed=st.integers(0, 2**32))
def test_atom_order_kekule_form_and_molblock_never_change_identity(text, seed):
    random = Random(seed)
    mol = structures.read(text)
    order = list(range(mol.GetNumAtoms()))
    random.shuffle(order)
    shuffled = Chem.RenumberAtoms(mol, order)
    as_written = Chem.SmilesWriteParams()
    as_written.canonical, as_written.doKekule = False, random.random() < 0.5
    keys = analyse(text).parent.keys
    for drawing in (Chem.MolToCXSmiles(shuffled, as_written), Chem.MolToMolBlock(shuffled)):
        assert analyse(drawing).parent.keys.same_compound(keys)


@given(st.sampled_from([smiles for smiles in cases.NCI if "[" not in smiles]))
def test_a_parent_is_its_own_parent(smiles):
    parent = analyse(smiles).parent
    assert analyse(parent.smiles).parent == parent


def test_salt_registers_as_batch_of_the_acid_with_its_own_formula_weight(register):
    submitted = "[Mg+2].CC(=O)[O-].CC(=O)[O-].O.O.O.O"
    compound = register(submitted)
    batch = compound.batches.get()
    assert (compound.smiles, compound.weight) == ("CC(=O)O", pytest.approx(60.05, abs=0.01))
    assert (batch.submitted, batch.form, batch.parents_per_formula) == (submitted, "0.5 Mg, 2 H2O", 2)
    assert batch.formula_weight == pytest.approx(214.45, abs=0.01)


def test_drawn_tautomer_is_what_is_stored(register):
    assert register("Oc1ccccn1").smiles == "Oc1ccccn1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("CCO Cl", "not a valid SMILES"),
        ("CCOé", "not a valid SMILES"),
        ("C(C)(C)(C)(C)C", "valence"),
        ("c1cccc1", "kekulize"),
        ("*CC", "R group"),
        ("C" * 501, "more than 500 atoms"),
    ],
)
def test_bad_structure_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        analyse(text)


def test_molfile_survives_losing_its_blank_title():
    assert analyse(Chem.MolToMolBlock(Chem.MolFromSmiles("C[C@H](N)CO")).strip()).smiles == "C[C@H](N)CO"


def test_cas_number_is_checked_by_its_last_digit():
    assert identifiers.cas_number("000069–72–7") == "69-72-7"
    with pytest.raises(Refusal, match="check digit"):
        identifiers.cas_number("69-72-8")


def test_people_registering_at_once_get_one_compound(transactional_db, register):
    drawings = ["S=c1[nH][nH]c(=S)s1", "Sc1nnc(S)s1"] * 4
    start, got = threading.Barrier(len(drawings)), []

    def person(smiles):
        start.wait()
        got.append(register(smiles).id)
        connection.close()

    people = [threading.Thread(target=person, args=[smiles]) for smiles in drawings]
    for thread in people:
        thread.start()
    for thread in people:
        thread.join()
    assert got == [Compound.objects.get().id] * len(drawings)
    assert Batch.objects.count() == 2


@pytest.mark.parametrize(
    "smiles",
    [
        "[2H]C([2H])=[13CH]Cl",
        "Cn1ccsc1=[Se]",
        "c1cc[se]c1.[Sc+3]",
        "OB(O)c1cc[nH]c1Br",
        "C[C@H](N)I |o1:1|",
        "[Hg].[H+]",
    ],
)
def test_elements_in_a_smiles_are_those_that_rdkit_reads(smiles):
    assert structures.elements(smiles) == {atom.GetSymbol() for atom in Chem.MolFromSmiles(smiles).GetAtoms()} - {"H"}
