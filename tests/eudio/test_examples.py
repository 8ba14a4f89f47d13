import pytest

from core import jobs
from core.models import Job
from eudio import examples
from experiments.models import Assay
from modelling.models import DatasetRow, TrainedModel
from registry.models import Catalogue, Compound


@pytest.fixture
def practised(transactional_db, manage, file):
    """The examples with a short catalogue, and simulated practice in them."""
    examples.add()
    jobs.run(Job.objects.get(kind="train").id)
    Job.objects.filter(state="queued").update(state="cancelled")
    manage("import_compounds", file("smiles\nOCCCO\nCCCN\nCCCCO"), "--catalogue", examples.CATALOGUE)
    manage("select_candidates", "--assay", "ZE41", "--catalogue", examples.CATALOGUE, "--count", 1, "--save")
    manage(
        "import_runs",
        file("experiment,flask,compound,volume_mL\nDay,A,reference,100\nDay,B,CCCCO,1"),
        "--assay",
        "ZE41",
    )
    manage("sign_off", "Day", "--assay", "ZE41")


def test_one_action_removes_the_examples_and_what_was_practised_in_them(practised, admin_client, manage, register):
    kept = register("CCCN", lot="1")
    home = admin_client.get("/admin/").text
    assert "First steps" in home and "ExCorr" in home and "Remove the examples" in home
    assert (
        "experiments (1), models (1) and blind tests (1)"
        in admin_client.get("/admin/experiments/assay/remove-examples/").text
    )
    manage("remove_examples")
    assert not any(model.objects.exists() for model in (Assay, Catalogue, TrainedModel))
    assert list(Compound.objects.all()) == [kept]
    assert "Remove the examples" not in admin_client.get("/admin/").text


def test_real_model_never_learns_practice_and_outlives_the_examples(practised, manage, file, admin_client):
    manage("add_assay", "Ours", "--metal", "Mg")
    manage("train", "--assay", "Ours")
    assert "strategy=panel" in admin_client.get("/admin/").text
    assert DatasetRow.objects.filter(dataset__assay__name="Ours").count() == 75
    before = manage("predict", file("smiles\nCCCCO"), "--assay", "Ours")
    manage("remove_examples")
    assert not Assay.objects.get(name="ZE41").results.exists()
    assert manage("predict", file("smiles\nCCCCO"), "--assay", "Ours") == before
