"""The example notebook, against real processes."""

import os
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).resolve().parents[2] / "examples" / "loop.ipynb"
PREPARE = """
from core import tokens
from experiments.services import study

study.load_study("ze41")
user = User.objects.create_user("chemist")
user.groups.set(Group.objects.filter(name__in=["Technician", "Modeller"]))
print(tokens.issue(user=user))
"""


def test_notebook_walks_the_loop_and_leaves_real_assays_alone(lab, tmp_path):
    lab.token = lab.run("shell", "--verbosity=0", "-c", PREPARE).stdout.strip()
    lab.start("--empty")
    (real,) = lab.api("assays/")["results"]
    before = lab.api("datasets/", {"assay": real["id"]})

    environment = {"EUDIO_API": f"{lab.url}/api/v1/", "EUDIO_TOKEN": lab.token, "no_proxy": "127.0.0.1"}
    notebook = NotebookClient(nbformat.read(NOTEBOOK, 4), timeout=600)
    notebook.execute(env=os.environ | environment | {"IPYTHONDIR": str(tmp_path)})

    newer, older = lab.api("models/")["results"]
    assert [lab.api(f"datasets/{model['dataset']}/")["size"] for model in (older, newer)] == [16, 20]
    assert lab.api("blind-tests/")["results"][0]["state"] == "scored"
    used = lab.api(f"assays/{newer['assay']}/")
    assert used["name"].startswith("Simulated")
    # Results on the same metal would enter the real assay's datasets as auxiliary rows.
    assert lab.api(f"materials/{used['material']}/")["metal"] == "simulated"
    assert lab.api("datasets/", {"assay": real["id"]})["id"] == before["id"]
