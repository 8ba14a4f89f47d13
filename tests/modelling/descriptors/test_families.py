import csv
import hashlib
from pathlib import Path

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import Crippen, Descriptors

from modelling.science.descriptors import ghose_crippen
from modelling.science.descriptors.compute import Request, compute
from modelling.science.descriptors.families import FAMILIES, POOLS, PUBLISHED_COUNTERPARTS
from modelling.science.descriptors.geometries import GEOMETRIES
from modelling.science.geometry.molecules import from_molblock

with (Path(__file__).parents[3] / "fixtures" / "ze41.csv").open(encoding="utf-8") as file:
    STUDY = {row["name"]: row for row in csv.DictReader(file)}
CYSTEINE = "N[C@@H](CS)C(=O)O"


def named(answer):
    assert not answer.failures
    return {
        name: value
        for family, values in answer.values.items()
        for name, value in zip(FAMILIES[family].names, values, strict=True)
    }


def cheap_geometry(smiles):
    (answer,) = compute([Request(smiles, geometries=("mmff",))])
    return answer.geometries["mmff"]


def described(smiles, *families):
    (answer,) = compute([Request(smiles, families, known={"xtb": cheap_geometry(smiles)})])
    return named(answer)


def test_names_are_unique_and_frozen():
    names = [name for family in FAMILIES.values() for name in family.names]
    assert len(set(names)) == len(names) == 1721
    # Stored values are matched to names by position: whoever changes a list must raise its family's version.
    assert hashlib.sha256(" ".join(names).encode()).hexdigest()[:12] == "c844c5885303"
    assert not FAMILIES.keys() & GEOMETRIES.keys()


def test_a_family_has_a_new_version_when_its_geometry_has():
    assert FAMILIES["whim"].version.endswith(GEOMETRIES["xtb"].version)


def test_the_dft_pool_differs_only_in_its_orbitals():
    assert set(POOLS["open"]) ^ set(POOLS["dft"]) == {"xtb_orbitals", "dft_orbitals"}


def test_2d_descriptors_are_rdkits():
    ours, plain = described(CYSTEINE, "rdkit2d"), Descriptors.CalcMolDescriptors(Chem.MolFromSmiles(CYSTEINE))
    assert ours.pop("log_Ipc") == pytest.approx(np.log1p(plain["Ipc"]))
    assert ours == {name: plain[name] for name in ours}


def test_a_large_molecules_values_fit_float32():
    (answer,) = compute([Request("c1ccccc1" * 40, ("rdkit2d",))])
    assert np.isfinite(answer.values["rdkit2d"].astype(np.float32)).all()


def test_a_salt_has_nan_where_a_descriptor_is_undefined():
    values = described("O=N[O-].[Na+]", "rdkit2d", "getaway", "morse")
    assert np.isnan([values["BCUT2D_MWHI"], values["HTu"]]).all()
    assert np.isfinite([values["MolWt"], values["Mor04m"]]).all()


@pytest.mark.parametrize(
    ("w", "weights"),
    [
        ("u", {"H": 1, "N": 1, "O": 1, "S": 1}),
        ("m", {"H": 0.084, "N": 1.166, "O": 1.332, "S": 2.67}),
        ("v", {"H": 0.263, "N": 0.758, "O": 0.715, "S": 1.187}),
        ("e", {"H": 0.944, "N": 1.16, "O": 1.331, "S": 1.077}),
        ("p", {"H": 0.379, "N": 0.625, "O": 0.456, "S": 1.648}),
        ("i", {"H": 1.208, "N": 1.291, "O": 1.209, "S": 0.92}),
    ],
)
def test_dragon_names_stand_on_the_values_that_their_formulas_give(w, weights):
    molecule = from_molblock(cheap_geometry(CYSTEINE))
    weight = np.array([weights.get(atom.GetSymbol(), 1) for atom in molecule.GetAtoms()])
    size, pairs = len(weight), np.triu(np.outer(weight, weight), 1)
    apart, lag_2 = Chem.Get3DDistanceMatrix(molecule), Chem.GetDistanceMatrix(molecule) == 2
    centred = molecule.GetConformer().GetPositions() - molecule.GetConformer().GetPositions().mean(axis=0)
    variances, axes = np.linalg.eigh((centred.T * weight) @ centred / weight.sum())
    emptiness = variances**2 * size / ((centred @ axes) ** 4).sum(axis=0)
    influence = centred @ np.linalg.pinv(centred)
    leverages = np.outer(influence.diagonal(), influence.diagonal())
    r_terms = pairs[lag_2] * np.sqrt(leverages[lag_2]) / apart[lag_2]
    expected = {
        f"Mor04{w}": (pairs * np.sinc(3 * apart / np.pi)).sum(),
        f"RDF025{w}": (pairs * np.exp(-100 * (2.5 - apart) ** 2)).sum(),
        f"TDB02{w}": (pairs * apart)[lag_2].sum() / (size * (size - 1) / 2),
        f"L1{w}": variances[2],
        f"P2{w}": variances[1] / variances.sum(),
        f"E1{w}": emptiness[2],
        f"E2{w}": emptiness[1],
        f"T{w}": variances.sum(),
        f"D{w}": emptiness.mean(),
        f"H2{w}": (pairs * influence.clip(0))[lag_2].sum(),
        f"HATS2{w}": (pairs * leverages)[lag_2].sum(),
        f"R2{w}": r_terms.sum(),
        f"R2{w}+": r_terms.max(),
    }
    if w != "u":
        deviation = weight - weight.mean()
        expected[f"ATS2{w}"] = np.log1p(pairs[lag_2].sum())
        expected[f"MATS2{w}"] = np.outer(deviation, deviation)[lag_2].mean() / weight.var()
        expected[f"GATS2{w}"] = ((weight[:, None] - weight)[lag_2] ** 2).mean() / 2 / weight.var(ddof=1)
    values = described(CYSTEINE, "autocorr2d", "autocorr3d", "rdf", "morse", "whim", "getaway")
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=0.01, abs=0.006)


def test_a_flat_molecule_has_no_whim_density_across_its_plane():
    values = described("c1ccncc1", "whim")
    assert values["E3p"] == 0
    assert values["Dp"] == pytest.approx((values["E1p"] + values["E2p"]) / 3, abs=0.001)


@pytest.mark.parametrize(
    ("smiles", "counts"),
    [
        ("NC(N)=O", {"02_DD": 1, "02_DA": 2, "02_DP": 2, "02_AP": 2, "02_PP": 1}),
        ("O=CO", {"02_DA": 1, "02_AA": 1, "01_DN": 1, "01_AN": 2}),
        ("C[N+](=O)[O-]", {"01_AA": 2, "02_AA": 1}),
        ("CCCl", {"02_LL": 1}),
    ],
)
def test_cats3d_counts_each_pair_of_points_once_in_its_shell(smiles, counts):
    assert {name.removeprefix("CATS3D_"): n for name, n in described(smiles, "cats3d").items() if n} == counts


def test_every_p_vsa_property_divides_the_same_surface():
    values = described("Cc1cc(Cl)ncc1S(=O)(=O)NCC#N", "p_vsa")
    totals = [
        sum(value for name, value in values.items() if name.startswith(f"P_VSA_{w}_"))
        for w in ("LogP", "MR", *"mvepis")
    ]
    assert totals == pytest.approx([totals[0]] * 8)


@pytest.mark.parametrize(
    ("smiles", "heavy", "hydrogens"),
    [
        ("CC(=O)O", [1, 40, 58, 57], [51, 51, 51, 50]),
        ("CCO", [1, 6, 56], [52, 52, 52, 47, 47, 50]),
        ("Clc1ccccn1", [90, 29, 24, 24, 24, 27, 75], [47, 47, 47, 49]),
        ("O=c1cc[nH]c(=O)[nH]1", [58, 40, 16, 18, 72, 41, 58, 72], [47, 48, 50, 50]),
        ("c1ccsc1", [24, 24, 33, 107, 33], [47, 47, 48, 48]),
        ("FC(F)(F)C#N", [83, 13, 83, 83, 40, 74], []),
    ],
)
def test_atoms_have_their_ghose_crippen_types(smiles, heavy, hydrogens):
    molecule = ghose_crippen.with_strict_aromaticity(Chem.AddHs(Chem.MolFromSmiles(smiles)))
    assert ghose_crippen.types(molecule) == heavy + hydrogens


def test_ghose_crippen_refractivities_add_up_to_about_rdkits():
    molecules = [Chem.AddHs(Chem.MolFromSmiles(row["smiles"])) for row in STUDY.values()]
    ours = [ghose_crippen.contributions(ghose_crippen.with_strict_aromaticity(each))[:, 1].sum() for each in molecules]
    assert np.median(np.abs(np.divide(ours, [Crippen.MolMR(each) for each in molecules]) - 1)) < 0.03


def test_p_vsa_mr_5_is_the_published_value_for_all_but_six_compounds():
    answers = compute(Request(row["smiles"], ("p_vsa",)) for row in STUDY.values())
    differing = {
        name
        for (name, row), answer in zip(STUDY.items(), answers, strict=True)
        if abs(named(answer)["P_VSA_MR_5"] - float(row["P_VSA_MR_5"])) > 0.001
    }
    assert differing == {
        *("5,5-Dimethylhydantoin", "Benzotriazole", "Bismuthiol", "Glycolic acid", "Norleucine", "L-Sorbose")
    }


def test_rigid_compounds_have_the_published_3d_values_and_order_of_lumos():
    rows = [STUDY[name] for name in ("Nicotinic acid", "Pyridazine", "Uracil", "Pyrazole", "Urea", "Piperazine")]
    ours = [
        named(answer)
        for answer in compute(Request(row["smiles"], ("morse", "whim", "cats3d", "xtb_orbitals")) for row in rows)
    ]
    for column, tolerance in (("Mor04m", 0.05), ("E1p", 0.015), ("CATS3D_02_AP", 0)):
        published = [float(row[column]) for row in rows]
        assert [values[PUBLISHED_COUNTERPARTS[column]] for values in ours] == pytest.approx(published, abs=tolerance)
    lumos = [values[PUBLISHED_COUNTERPARTS["LUMO / eV"]] for values in ours]
    assert max(lumos[:3]) < lumos[3] < lumos[4] < lumos[5]
