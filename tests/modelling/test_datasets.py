import pytest
from django.core.management import call_command
from django.db import DatabaseError

from core.errors import Refusal
from experiments.models import Assay, Material, Result
from experiments.services import bench, study
from modelling.models import Dataset, DatasetRow
from modelling.services.datasets import freezing
from tests import cases


def test_dataset_takes_one_result_for_each_compound_and_lists_the_rest(manage, ze41, file):
    manage("import_runs", cases.FOLDER / "runs.csv", "--assay", "ZE41")
    manage(
        "import_results",
        file("smiles,ie,conc\nCCO,10,0.001\nCCO,20,0.04\nCCO,101,0.05\nCCO,21,0.04"),
        "--assay",
        "ZE41",
    )

    def frozen():
        dataset = freezing.freeze(assay=ze41)
        values = dict(dataset.scored_rows.values_list("structure", "value"))
        return values["O=C(O)c1ccccc1O"], values["CCO"], sorted(one["reason"] for one in dataset.left_out)

    reasons = ["It is above 100 %.", *["It is not signed off."] * 2, "The reported 21.0 % at 0.04 M is taken."]
    assert frozen() == (37, 21, reasons)
    bench.sign_off(experiment=ze41.experiments.get())
    assert frozen()[0] == pytest.approx(38)


def test_other_concentrations_and_related_assays_are_auxiliary_and_in_the_hash(manage, ze41, file, twin, admin_client):
    alone = freezing.freeze(assay=ze41)
    twin("Steel")
    Material.objects.filter(name="Steel").update(metal="Fe")
    strangers = "".join(f"\n{'C' * length}F,5" for length in range(1, 12))
    manage("import_results", file(f"smiles,ie{strangers}"), "--assay", "Unrelated")
    assert freezing.freeze(assay=ze41) == alone

    twin()
    manage("import_results", file("name,ie,conc\nGlycine,-20,0.001"), "--assay", "ZE41")
    shared = freezing.freeze(assay=ze41)
    auxiliary = list(shared.rows.filter(auxiliary=True).values_list("assay__name", flat=True))
    assert (shared.size, auxiliary) == (75, ["ZE41", *["Twin"] * 77])
    assert admin_client.get(f"/admin/modelling/dataset/{shared.id}/change/").text.count("Another is nearer") == 1
    Result.objects.filter(assay__name="Twin", value=90).update(value=80)
    assert freezing.freeze(assay=ze41).version == 3


def test_unsigned_experiments_alone_make_no_dataset(manage, ze41):
    manage("import_runs", cases.FOLDER / "runs.csv", "--assay", "New")
    with pytest.raises(Refusal, match="sign its experiments off"):
        freezing.freeze(assay=Assay.objects.get(name="New"))


def test_hash_covers_content_and_not_ids(transactional_db, ze41, register):
    first = freezing.freeze(assay=ze41)
    assert freezing.freeze(assay=study.load_study("ze41")) == first
    call_command("flush", interactive=False)
    register("CCCC"), register("NCC(=O)O")
    assert freezing.freeze(assay=study.load_study("ze41")).hash == first.hash


def test_database_refuses_to_change_a_dataset(transactional_db, ze41):
    freezing.freeze(assay=ze41)
    for change in (lambda: DatasetRow.objects.update(value=0), lambda: Dataset.objects.update(size=1)):
        with pytest.raises(DatabaseError, match="Cannot update"):
            change()
