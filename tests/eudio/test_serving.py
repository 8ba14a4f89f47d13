"""A running site meets chunked bodies, slow downloads, a new catalogue, and a copy of its home."""

import json
import subprocess
from http.client import HTTPConnection
from importlib import resources
from pathlib import Path

import pytest

from harness.lab import Lab, wait_for


@pytest.fixture(scope="module")
def lab():
    with Lab() as made:
        made.start("--empty")
        yield made


def test_chunked_body_is_read(lab):
    connection = HTTPConnection(lab.url.removeprefix("http://"))
    headers = {"Authorization": f"Token {lab.token}", "Content-Type": "application/json"}
    connection.request("POST", "/api/v1/compounds/", iter([b'{"smiles": ', b'"OCCO"}']), headers)
    assert json.load(connection.getresponse())["formula"] == "C2H6O2"


def test_one_download_waits_for_the_job_that_computes_its_descriptors(lab):
    lab.finish(lab.upload("results/import/", "smiles,ie\nO,1\nN,2", assay="Simulated"))
    dataset = lab.api("datasets/", {"assay": lab.api("assays/")["results"][0]["id"]})
    status, table = lab.request(f"/api/v1/datasets/{dataset['id']}/features/?pool=xtb_orbitals")
    assert (status, table.count(b"\n"), lab.sql("SELECT state FROM core_job WHERE kind = 'compute_all'")) == (
        200,
        3,
        ["done"],
    )


def test_database_has_no_shared_memory_that_a_log_out_would_remove(lab):
    for pid in lab.processes("postgres"):
        assert "/dev/shm/PostgreSQL" not in Path(f"/proc/{pid}/maps").read_text()


def test_copy_of_a_running_home_starts(lab):
    lab.sql("CHECKPOINT")
    with Lab() as copy:
        subprocess.run(["cp", "--archive", f"{lab.home}/.", copy.home], check=False)
        done = copy.run("search", "OCCO")
        assert done.returncode == 0 and "copied while in use" in done.stderr, done.stderr
    assert lab.is_healthy()


def test_catalogue_is_prepared_in_the_background(lab):
    lines = (resources.files("rdkit") / "Data/NCI/first_5K.smi").read_text().splitlines()
    shortest = sorted((line.split()[0] for line in lines), key=len)[:550]
    lab.finish(lab.upload("compounds/import/", "\n".join(["smiles", *shortest]), catalogue="List"))
    log = lab.home / "logs/preparer.log"
    wait_for(lambda: log.exists() and log.read_text())
    assert log.read_text().endswith("The catalogues are prepared.\n")
    assert (
        min(lab.sql("SELECT count(*) FROM modelling_computed WHERE method IN ('mmff', 'solution') GROUP BY method"))
        > 500
    )
