import numpy as np
import pytest
from rdkit import Chem

from modelling.science.descriptors import acidity, forms, solution, traits


def described(smiles):
    return dict(zip(solution.NAMES, solution.calculate(Chem.MolFromSmiles(smiles)), strict=True))


@pytest.mark.parametrize(
    ("smiles", "measured"),
    [
        ("OC(=O)CCl", [2.9]),
        ("Oc1ccc(cc1)[N+](=O)[O-]", [7.2]),
        ("OCCN(CCO)CCO", [7.8]),
        ("NCC(=O)O", [9.6, 2.3]),
        ("c1ccnnc1", [2.3]),
        ("c1c[nH]cn1", [7.0]),
        ("NS(=O)(=O)c1ccccc1", [10.1]),
        ("OP(O)(O)=O", [11.7, 6.8, 1.9]),
    ],
)
def test_pka_is_within_a_unit_of_the_measured_one(smiles, measured):
    found = acidity.states(forms.usual_form(Chem.MolFromSmiles(smiles))).pkas
    assert [pka for pka in found if 1 < pka < 12] == pytest.approx(measured, abs=1)


def test_buffering_and_binding_tell_isomers_apart():
    assert described("OC(=O)c1ccc(O)cc1")["buffering"] > 0.9 > 0.1 > described("OC(=O)c1ccccc1O")["buffering"]
    assert described("OC(=O)c1ccccn1")["logK_Fe_pH10"] > described("OC(=O)c1cccnc1")["logK_Fe_pH10"] + 1.5
    assert described("OC(=O)CN(CC(=O)O)CCN(CC(=O)O)CC(=O)O")["logK_Mg_pH10"] > 8
    assert [described(f"OC(=O)/C=C{bond}C(=O)O")["cis_bonds"] for bond in "/\\"] == [0, 1]


@pytest.mark.parametrize(
    "drawings",
    [
        ("Oc1ccncc1", "O=c1cc[nH]cc1"),
        ("Oc1ccccn1", "O=c1cccc[nH]1"),
        ("Sc1nc2ccccc2s1", "S=c1[nH]c2ccccc2s1"),
        ("Nc1nc[nH]n1", "Nc1ncn[nH]1", "Nc1nnc[nH]1"),
        ("CC(O)=CC(C)=O", "CC(=O)CC(C)=O"),
        ("Oc1cc(O)nc(O)n1", "O=C1CC(=O)NC(=O)N1"),
        ("CC(O)=NO", "CC(=O)NO"),
        ("OCC(O)C1OC(=O)C(O)=C1O", "OCC(O)C1OC(O)=C(O)C1=O"),
        ("[Na+].[Na+].[Na+].[O-]P([O-])([O-])=O", "OP(O)(O)=O"),
    ],
)
def test_tautomers_and_salts_have_one_chemistry(drawings):
    assert all(described(other) == pytest.approx(described(drawings[0])) for other in drawings[1:])


@pytest.mark.parametrize(
    "smiles",
    ["C", "[H][H]", "[Na+]", "[Na+].[F-]", "F[P-](F)(F)(F)(F)F", "O=[Mo](=O)([O-])[O-]", "N" + "CC(C(=O)O)N" * 20],
)
def test_solution_descriptors_are_always_defined(smiles):
    assert np.isfinite(list(described(smiles).values())).all()


def test_traits_say_what_a_compound_does_not_do():
    ethanol, glycine = (np.array(list(described(smiles).values())) for smiles in ("CCO", "NCC(=O)O"))
    assert [traits.in_words("buffering", one) for one in (ethanol, glycine)] == [
        "does not buffer",
        "buffers from pH 7 to 11",
    ]
    assert traits.in_words("charge", glycine) == "is a zwitterion at pH 7"
