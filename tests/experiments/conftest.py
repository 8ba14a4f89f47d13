import pytest

from experiments.services import assays
from tests import cases


@pytest.fixture
def known(register):
    return register("OC(=O)c1ccccc1O", "Salicylic acid"), register("NCC(=O)O", "Glycine")


@pytest.fixture
def day(manage, known):
    """The experiment of cases/runs.csv."""
    manage("import_runs", cases.FOLDER / "runs.csv", "--assay", "Lab")
    return assays.by_name("Lab").experiments.get()


@pytest.fixture
def averages(manage):
    def read():
        lines = manage("export_results", "--assay", "Lab")
        return sorted((line["name"], round(float(line["ie"]), 6), int(line["n"])) for line in lines)

    return read
