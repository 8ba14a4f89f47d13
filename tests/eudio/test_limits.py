"""Slow work leaves a request, long curves leave lists, and odd requests and a full disk get a plain answer."""

import errno
from types import SimpleNamespace

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import disk, jobs
from core.models import Job
from eudio import logs
from experiments.models import Assay, Experiment, Run
from experiments.services import bench, grid, results
from modelling.models import Computed
from modelling.services.datasets import freezing


def test_request_leaves_quantum_chemistry_to_one_job(manage, file, api):
    manage("import_results", file("smiles,ie\nO,1\nN,2"), "--assay", "Simulated")
    dataset = freezing.freeze(assay=Assay.objects.get())
    address = f"/api/v1/datasets/{dataset.id}/features/"
    first, second = (api.get(address, {"pool": "xtb_orbitals"}) for _ in "ab")
    assert (first.status_code, first.json()["job"], Computed.objects.count()) == (503, second.json()["job"], 0)
    jobs.run(Job.objects.get(kind="compute_all").id)
    assert api.get(address, {"pool": "xtb_orbitals"}).getvalue().count(b"\n") == 3
    assert api.get(address + "?pool=%00").status_code == 400


def test_long_curve_stays_out_of_lists_and_survives_every_edit(ze41, api, admin_client):
    times = np.linspace(0, 21, 5001).tolist()
    experiment = Experiment(assay=ze41, name="Logged")
    bench.save_experiment(
        experiment, [Run(flask="A", times_h=times, volumes_ml=times), Run(flask="B", times_h=[20], volumes_ml=[9])]
    )
    long, short = api.get("/api/v1/runs/").json()["results"]
    assert (long["readings"], long["times_h"], short["times_h"]) == (5001, None, [20])
    assert api.get("/api/v1/experiments/").json()["results"][0]["runs"][0]["volumes_ml"] is None
    assert api.patch("/api/v1/runs/", [long | {"notes": "Sent back"}]).status_code == 200
    lines = grid.lines(experiment)
    lines[0].cells["operator"] = "X"
    grid.save(experiment, lines)
    stored = api.get(f"/api/v1/runs/{long['id']}/").json()
    assert (stored["times_h"], stored["notes"], stored["operator"]) == (times, "Sent back", "X")
    page = admin_client.get(f"/admin/experiments/experiment/{experiment.id}/change/")
    assert "21 mL at 21 h" in page.text and len(page.content) < 120_000


def test_many_rows_in_one_request_take_no_more_queries_than_few(ze41, api):
    compounds = list(ze41.results.values_list("compound", flat=True))

    def queries(count):
        experiment = Experiment.objects.create(assay=ze41, name=str(count))
        flasks = [
            {"experiment": experiment.id, "flask": str(at), "compound": "reference", "volume_ml": 9}
            for at in range(count)
        ]
        reported = [{"assay": ze41.id, "compound": key, "value": 1} for key in compounds[:count]]
        with CaptureQueriesContext(connection) as made:
            answers = api.post("/api/v1/runs/", flasks), api.post("/api/v1/results/", reported)
        assert [len(answer.json()) for answer in answers] == [count, count] and answers[0].json()[0][
            "volume_ml_per_g"
        ] == 18
        return len(made)

    assert queries(60) <= queries(3) + 5


def test_grid_saves_an_experiment_of_any_size_that_rest_makes(ze41, api, monkeypatch):
    monkeypatch.setattr(grid, "MOST_ROWS", 2)
    monkeypatch.setattr(bench, "MOST_FLASKS", 4)
    flasks = [{"flask": name, "compound": "reference"} for name in "ABCDE"]
    assert "4 flasks at most" in api.post("/api/v1/experiments/", {"assay": ze41.id, "runs": flasks}).text
    api.post("/api/v1/experiments/", {"assay": ze41.id, "runs": flasks[:4]})
    lines = grid.lines(experiment := Experiment.objects.get())
    lines[3].cells["volume"] = "50"
    grid.save(experiment, lines)
    assert Run.objects.get(flask="D").volumes_ml == [50]


@pytest.mark.parametrize(("free_mb", "state"), [(900, "low"), (20, "full")])
def test_filling_disk_shows_before_it_is_full(admin_client, monkeypatch, free_mb, state):
    monkeypatch.setattr(disk.shutil, "disk_usage", lambda path: SimpleNamespace(free=free_mb * 10**6))
    assert admin_client.get("/health/").json()["disk"] == state
    assert f"Only {free_mb} MB are free" in admin_client.get("/admin/").text


def test_write_to_a_full_disk_says_what_happened(ze41, api, monkeypatch):
    def fail(result):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(results, "complete", fail)
    api.raise_request_exception = False
    answer = api.post("/api/v1/results/", {"assay": ze41.id, "compound": ze41.results.first().compound_id, "value": 1})
    assert (answer.status_code, answer.json()["detail"]) == (507, disk.IS_FULL)


def test_logs_are_rotated_under_their_writer(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "LARGEST_BYTES", 3)
    with (tmp_path / "site.log").open("a", buffering=1) as log:
        for number in range(6):
            log.write(f"line {number}\n")
            logs.rotate(tmp_path)
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["", "line 5\n", "line 4\n", "line 3\n"]
