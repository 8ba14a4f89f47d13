import numpy as np
import pytest
from django.core.files.base import ContentFile
from rdkit import Chem

from core.errors import Refusal
from core.models import Job
from experiments.services import study
from modelling.models import Computed, DescriptorTable, FeatureSet
from modelling.services.features import computing, matrices


def paper_layout():
    """As the paper's own table is written: squashed names, semicolons, decimal commas, and the target twice."""
    lines = ["compound;inhibition efficiency ZE41 / %;LinIE ZE41;MW;X1;Gappy;" + ";".join(study.DESCRIPTORS)]
    for number, row in enumerate(study.published("ze41")[:60]):
        values = [
            row.ie,
            (row.ie + 270) / 345,
            100.125 + number,
            np.exp(row.ie / 100),
            number or "na",
            *row.descriptors,
        ]
        lines.append(
            ";".join([row.name.replace(" ", "").replace(",", ""), *(str(v).replace(".", ",") for v in values)])
        )
    return "\n".join(lines)


def test_only_the_needed_families_are_computed_and_only_once(db, monkeypatch):
    first = matrices.matrix(["NCC(=O)O", "CCO", "CCO"], ["MolWt", "TPSA"])
    assert first.values[:, 0] == pytest.approx([75.07, 46.07, 46.07], abs=0.01)
    assert list(Computed.objects.values_list("method", flat=True)) == ["rdkit2d"] * 2
    monkeypatch.setattr(computing, "compute", None)
    assert np.array_equal(matrices.matrix(["CCO"], ["TPSA"]).values, first.values[1:2, 1:])


def test_compound_that_fails_is_named_and_the_rest_go_on_in_shares(transactional_db, monkeypatch):
    monkeypatch.setattr(computing, "SHARE_S", computing.Store(["xtb_orbitals"]).typical_s * 2 / computing.cores())
    table = matrices.matrix(["CO", "[Cf+3].[Cl-].[Cl-].[Cl-]", "C=O"], ["LUMO_xtb"])
    assert (list(table.failures), np.isfinite(table.values[:, 0]).tolist()) == ([1], [True, False, True])
    assert list(Job.objects.values_list("state", flat=True)) == ["done", "done"]


def test_supplied_geometry_replaces_the_computed_one(register):
    methanol = register("CO")
    own = matrices.matrix(["CO"], ["Mor04m"]).values
    mol = Chem.MolFromMolBlock(bytes(Computed.objects.get(method="xtb").content).decode(), removeHs=False)
    mol.GetConformer().SetPositions(mol.GetConformer().GetPositions() * 1.05)
    matrices.supply_geometry(compound=methanol, file=ContentFile(Chem.MolToXYZBlock(mol).encode(), "m.xyz"))
    assert matrices.matrix(["CO"], ["Mor04m"]).values != pytest.approx(own, abs=1e-3)
    with pytest.raises(Refusal, match="has the atoms"):
        matrices.supply_geometry(compound=register("CCO"), file=ContentFile(Chem.MolToXYZBlock(mol).encode(), "m.xyz"))


def test_papers_table_loads_without_its_targets_and_serves_a_model(manage, ze41, file, train, admin_client):
    path = file(paper_layout())
    assert {line["status"] for line in manage("import_descriptors", path, "--table", "Paper")} == {"new"}
    assert {line["status"] for line in manage("import_descriptors", path, "--table", "Paper")} == {"existing"}
    assert DescriptorTable.objects.get().columns == ["MW", "X1", "Gappy", *study.DESCRIPTORS]

    select = ("select_features", "--assay", "ZE41", "--pool", "paper", "--seeds", "3")
    groups = manage(*select, "--size", "3")
    assert "Paper: P_VSA_MR_5" in groups[0]["features"].split(";")
    assert sum(float(group["share"]) for group in groups) == pytest.approx(1)
    vote = FeatureSet.objects.get().vote
    assert (vote["candidates"], len(vote["fold_of_row"])) == (6, 60)
    assert vote["notes"][-1] == "The column 'Paper: X1' is left out: it is the target in disguise."

    train("--feature-set", "1")
    covered, lacking = manage("predict", file("name\nGlycine\nL-Threonine"), "--assay", "ZE41")
    assert covered["prediction"]
    assert (lacking["prediction"], lacking["message"]) == ("", "It has no values in the imported table Paper.")

    manage(*select, "--size", "4", "--method", "anova", "--target", "power")
    page = admin_client.get(f"/admin/modelling/featureset/{FeatureSet.objects.get(version=2).id}/change/").text
    assert all(text in page for text in ("Gained since", "Correlations", "Runners-up", "Inhibition power"))


def test_dragon_table_loads_without_its_row_numbers(manage, ze41, file):
    manage("import_descriptors", file("No.\tNAME\tMW\tnN\n1\tGlycine\t75.08\t-999\n", "d.txt"), "--table", "Dragon")
    values = matrices.matrix(["NCC(=O)O"], matrices.names_in("Dragon")).values
    assert np.array_equal(values, [[75.08, np.nan]], equal_nan=True)
