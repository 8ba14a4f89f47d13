"""The jobs that people wait for, each whole and from the user's input. Results and readings are simulated."""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from importlib import resources
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import requests
from rdkit import Chem, rdBase
from sklearn.ensemble import RandomForestRegressor

from benchmarks import exchem, home, peers
from benchmarks.figures import Figure, seconds
from benchmarks.scripts import forest
from core.parallel import cores
from core.tables.writing import csv_lines

PREDICTED, IMPORTED, IN_REQUEST, FLASKS = 10_000, 5000, 1000, 300
CURVES, READINGS = 50, 100_000


def _file(name: str, header: list[str], rows: Iterable[Any]) -> Path:
    (path := home.folder() / name).write_text("".join(csv_lines(header, rows)))
    return path


def _structures(count: int) -> list[str]:
    """Those of the commercial catalogue, and then NCI's."""
    commercial = (line.split(",")[1] for line in exchem.CATALOGUE.read_text().splitlines()[1:])
    nci = (line.split()[0] for line in (resources.files("rdkit") / "Data/NCI/first_5K.smi").read_text().splitlines())
    with rdBase.BlockLogs():
        molecules = filter(None, map(Chem.MolFromSmiles, (one for one in (*commercial, *nci) if "." not in one)))
        return list(dict.fromkeys(map(Chem.MolToSmiles, molecules)))[:count]


def _predicting() -> Iterator[Figure]:
    from experiments.services import study

    known, stored = study.published("ze41"), home.folder() / "forest.joblib"
    x = [forest.describe(row.smiles) for row in known]
    joblib.dump(RandomForestRegressor(500, n_jobs=cores()).fit(x, [row.ie for row in known]), stored)
    home.manage("load_study", "ze41")
    home.manage("train", "--assay", "ZE41")
    for count in (PREDICTED, 100):
        asked = _file("asked.csv", ["smiles"], zip(_structures(PREDICTED + count)[-count:]))
        ours, theirs = home.manage("predict", asked, "--assay", "ZE41").seconds, peers.script("forest", asked, stored)
        yield Figure(f"predict {count:,} new compounds", "seconds", ours, "RDKit's descriptors and a forest", theirs)


def _importing() -> Iterator[Figure]:
    from registry.models import Compound

    structures = _structures(IMPORTED)
    home.empty()
    alone = home.manage("import_compounds", _file("compounds.csv", ["smiles"], zip(structures))).seconds
    home.empty()
    results = _file("results.csv", ["smiles", "ie"], ((one, at % 90) for at, one in enumerate(structures)))
    ours = home.manage("import_results", results, "--assay", "Simulated").seconds
    yield Figure(f"import {IMPORTED:,} results", "seconds", ours, "importing their compounds", alone)
    home.empty()
    client, waits = home.client(), []
    client.get("/api/v1/compounds/")  # loads the views
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(home.manage, "import_results", results, "--assay", "Simulated")
        while not wait([importing], 0.1).done:
            other = {"smiles": f"[{len(waits) + 14}CH3]O"}
            waits.append(seconds(lambda: client.post("/api/v1/compounds/", other)))  # noqa: B023
    assert Compound.objects.filter(smiles__endswith="CH3]O").count() >= len(waits)
    yield Figure("registering a compound meanwhile", "longest wait in seconds", max(waits))


def _in_one_request() -> Iterator[Figure]:
    from experiments.models import Assay, Experiment
    from registry.models import Compound

    client, assay = home.client(), Assay.objects.get()
    compounds, experiment = (
        list(Compound.objects.all()[:IN_REQUEST]),
        Experiment.objects.create(assay=assay, name="Day"),
    )
    results = [{"assay": assay.id, "compound": one.id, "value": 1.5} for one in compounds]
    held = ["reference"] * 3 + [one.code for one in compounds for _ in "abc"]
    flasks = [{"flask": f"F{at}", "compound": held[at], "volume_ml": 50 + at % 7} for at in range(FLASKS)]
    files = {
        "results": _file("many.csv", ["compound", "ie"], ((one.code, 2.5) for one in compounds)),
        "runs": _file("flasks.csv", list(flasks[0]), map(dict.values, flasks)),
    }

    def post(name: str, rows: list[dict]) -> None:
        assert client.post(f"/api/v1/{name}/", json.dumps(rows), "application/json").status_code == 201

    post("results", [results.pop()])  # loads the views
    for name, rows in (("results", results), ("runs", [one | {"experiment": experiment.id} for one in flasks])):
        ours = seconds(lambda: post(name, rows))  # noqa: B023
        imported = home.manage(f"import_{name}", files[name], "--assay", assay.name).seconds
        yield Figure(f"{len(rows):,} {name} in one request", "seconds", ours, "importing as many", imported)


def _long_curves() -> Iterator[Figure]:
    from django.contrib.auth.models import User

    from core import tokens
    from experiments.models import Assay, Experiment, Run
    from experiments.services import bench

    experiment = Experiment.objects.create(assay=Assay.objects.get(), name="Logged")
    times = np.linspace(0, 24, READINGS).round(6)
    curves = ((times * (4 + at / 10)).round(4).tolist() for at in range(CURVES))
    runs = [Run(flask=f"F{at}", times_h=times.tolist(), volumes_ml=volumes) for at, volumes in enumerate(curves)]
    bench.save_experiment(experiment, runs)
    with home.served() as site, requests.Session() as session:
        session.trust_env, address = False, f"http://127.0.0.1:{site.port}"
        session.headers["Authorization"] = f"Token {tokens.issue(user=User.objects.get())}"
        session.cookies["sessionid"] = home.client().cookies["sessionid"].value
        first, page = experiment.runs.earliest("id").id, f"/admin/experiments/experiment/{experiment.id}/"
        pages = [page + part for part in ("change/", "edit/", "sign-off/", "history/", "bench-sheet/")]
        for path in (
            *pages,
            f"/admin/experiments/run/{first}/change/",
            "/api/v1/experiments/",
            f"/api/v1/runs/{first}/",
        ):
            session.get(address + path).raise_for_status()
        session.patch(f"{address}/api/v1/runs/{first}/", json={"ph_after": 10}).raise_for_status()
        sent = len(session.get(f"{address}/api/v1/runs/", params={"experiment": experiment.id}).content)
        workers = subprocess.check_output(["pgrep", "--full", "gunicorn eudio.wsgi"], text=True).split()
        ours = (pid for pid in workers if str(home.folder()).encode() in Path(f"/proc/{pid}/environ").read_bytes())
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in ours)
        peak_kb = max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses)
    case = f"{CURVES} curves of {READINGS:,} readings"
    yield Figure(case, "peak MB of a web worker", peak_kb / 1024)
    yield Figure(case, "MB that the list of runs sends", sent / 10**6)


def measure() -> Iterator[Figure]:
    if not exchem.CATALOGUE.exists():
        print(f"The benchmark 'waiting' is skipped: it needs {exchem.CATALOGUE}.", file=sys.stderr)
        return
    home.empty()
    yield from _predicting()
    yield from _importing()
    yield from _in_one_request()
    yield from _long_curves()
