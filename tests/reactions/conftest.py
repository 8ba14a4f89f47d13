import pytest

from experiments.models import Assay
from harness.reactions import simulated_rates
from registry.services import solvents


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
