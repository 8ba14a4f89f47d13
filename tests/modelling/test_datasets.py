import pytest
from django.core.management import call_command
from django.db import DatabaseError

from core.errors import Refusal
from experiments.models import Assay
from experiments.services import bench, study
from modelling.models import Dataset, DatasetRow
from modelling.services import datasets
from tests import cases


def test_dataset_takes_one_result_for_each_compound_and_lists_the_rest(manage, ze41, file):
    manage("import_runs", cases.FOLDER / "runs.csv", "--assay", "ZE41")
    manage("import_results", file("smiles,ie,conc\nCCO,10,0.001\nCCO,20,0.04\nCCO,101,0.05"), "--assay", "ZE41")

    def frozen():
        dataset = datasets.freeze(assay=ze41)
        values = dict(dataset.rows.values_list("structure", "value"))
        return values["O=C(O)c1ccccc1O"], values["CCO"], sorted(one["reason"] for one in dataset.left_out)

    reasons = ["It is above 100 %.", *["It is not signed off."] * 2, "The reported 20.0 % at 0.04 M is taken."]
    assert frozen() == (37, 20, reasons)
    bench.sign_off(experiment=ze41.experiments.get())
    assert frozen()[0] == pytest.approx(38)


def test_unsigned_experiments_alone_make_no_dataset(manage, ze41):
    manage("import_runs", cases.FOLDER / "runs.csv", "--assay", "New")
    with pytest.raises(Refusal, match="sign its experiments off"):
        datasets.freeze(assay=Assay.objects.get(name="New"))


def test_hash_covers_content_and_not_ids(transactional_db, ze41, register):
    first = datasets.freeze(assay=ze41)
    assert datasets.freeze(assay=study.load_study("ze41")) == first
    call_command("flush", interactive=False)
    register("CCCC"), register("NCC(=O)O")
    assert datasets.freeze(assay=study.load_study("ze41")).hash == first.hash


def test_database_refuses_to_change_a_dataset(transactional_db, ze41):
    datasets.freeze(assay=ze41)
    for change in (lambda: DatasetRow.objects.update(value=0), lambda: Dataset.objects.update(size=1)):
        with pytest.raises(DatabaseError, match="Cannot update"):
            change()
