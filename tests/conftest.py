import csv
import io
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.utils import timezone
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from core import tokens
from eudio import postgres
from eudio.models import Backup
from experiments.models import Experiment
from experiments.services import bench, study
from harness.reactions import SN2
from modelling.models.versions import Evaluation, TrainedModel
from registry.models import Compound
from registry.services import registration, solvents
from tests import cases

# A busy machine is no fault of a test, so that one check is off.
hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    with postgres.running(settings.HOME):
        yield


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the public data in ../shared")
    return SHARED


@pytest.fixture
def manage(transactional_db):
    """Runs a command and gives its CSV as dictionaries. A job's heartbeat needs real commits."""

    def run(*arguments, fails=False):
        output = io.StringIO()
        if fails:
            with pytest.raises(SystemExit):
                call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
        else:
            call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
        return list(csv.DictReader(io.StringIO(output.getvalue())))

    return run


@pytest.fixture
def file(tmp_path):
    def write(content, name="input.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def api(admin_user):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Token {tokens.issue(user=admin_user)}")
    client.default_format = "json"
    return client


@pytest.fixture
def person(db):
    """Makes a user with these roles, and gives a client that is logged in and carries a token."""

    def with_roles(*roles, name=None):
        user = User.objects.create_user(name or "-".join(roles).lower() or "guest", password="a long password")
        user.groups.set([Group.objects.get(name=role) for role in roles])
        client = APIClient()
        client.force_login(user)
        client.credentials(HTTP_AUTHORIZATION=f"Token {tokens.issue(user=user)}")
        client.user = user
        return client

    return with_roles


@pytest.fixture
def ze41(db):
    return study.load_study("ze41")


@pytest.fixture
def register(db):
    def one(structure, name="", **details):
        return Compound.objects.get(id=registration.register(structure=structure, name=name, **details).compound_id)

    return one


@pytest.fixture
def lab_data(manage, ze41, file):
    """A row of every kind, with markup wherever a user can write."""
    markup = "<script>alert(1)</script>"
    manage("import_compounds", file(f"smiles,name,{markup}\nCCCO,{markup},{markup}\nC(,,"), "--catalogue", markup)
    manage("import_runs", cases.FOLDER / "runs.csv", "--assay", markup)
    manage("import_results", file(f"smiles,name,ie,source\nCCCCO,{markup}!,1,{markup}"), "--assay", "ZE41")
    manage("import_descriptors", file(f"name,{markup}\nGlycine,1"), "--table", "T")
    water = "3\n\nO 0 0 0.12\nH 0 0.76 -0.47\nH 0 -0.76 -0.47\n"
    manage("import_compounds", file("smiles,name\nO,Water"))
    manage("import_geometry", file(water, "water.xyz"), "--compound", "Water")
    manage("select_features", "--assay", "ZE41", "--pool", "2d", "--seeds", "1", "--folds", "2")
    manage("train", "--assay", "ZE41", "--recipe", "best")
    model = TrainedModel.objects.get()
    Evaluation.objects.create(dataset=model.dataset, recipe="best", seed=0, validation=model.validation)
    manage("select_candidates", "--assay", "ZE41", "--catalogue", markup, "--save")
    manage("export_landscape", "--assay", "ZE41", "--catalogue", markup)
    manage("rank_catalogue", "--assay", "ZE41", "--catalogue", markup)
    solvents.add_standard()
    manage("add_solvent_synonym", "water", markup)
    rates = file(f"reaction,name,solvent,temperature_K,{markup},doi\n{SN2},{markup},water,298,1,{markup}")
    manage("import_reactions", rates, "--assay", f"Rates {markup}", "--value", markup)
    Backup.objects.create(reason="requested", machine=markup, path=markup, size_bytes=1, made_at=timezone.now())
    Experiment.objects.update(name=markup, notes=markup)
    bench.attach(experiment=Experiment.objects.get(), file=ContentFile(markup.encode(), name="<img src=x>.html"))
    tokens.issue(user=User.objects.create_user("first", first_name=markup), name=markup)
    return SimpleNamespace(markup=markup)
