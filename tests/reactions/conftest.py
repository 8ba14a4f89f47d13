import pytest

from experiments.models import Assay
from registry.services import solvents
from tests.cases.reactions import simulated_rates


@pytest.fixture
def load(manage, file):
    """Imports a file into the assay SN2. A test that commits has emptied the table of solvents."""
    solvents.add_standard()

    def run(content, *options, name="rates.csv", value="logk"):
        return manage("import_reactions", file(content, name), "--assay", "SN2", "--value", value, *options)

    return run


@pytest.fixture
def sn2(load):
    load(simulated_rates())
    return Assay.objects.get(name="SN2")
