"""The loop on real processes: site, broker, workers and scheduler. The measured volumes are simulated."""

import json
import signal

import pytest

from harness.lab import wait_for


def test_loop_over_rest_with_a_real_worker(lab, small_catalogue):
    lab.start("--empty")
    assert lab.api("compounds/")["results"] == []
    assert lab.request("/api/v1/compounds/", authorised=False)[0] == 401

    # 1. Register and search.
    lab.manage("load_study", "ze41")
    lab.manage("import_compounds", small_catalogue, "--catalogue", "Shelf")
    malonic = lab.api("compounds/", {"smiles": "[Na+].[Na+].[O-]C(=O)CC([O-])=O", "name": "Malonic acid"})
    hits = lab.api("compounds/?mode=substructure&q=OC(%3DO)CC(%3DO)O")["results"]
    assert {"Malonic acid", "Tartronic acid"} <= {hit["name"] for hit in hits}

    # 2. Measure.
    assay = lab.api("assays/?name=ZE41")["results"][0]["id"]

    def measure(name, volumes):
        flasks = [("reference", 99), ("reference", 101), *volumes]
        runs = [{"flask": str(n), "compound": held, "volume_ml": ml} for n, (held, ml) in enumerate(flasks)]
        experiment = lab.api("experiments/", {"assay": assay, "name": name, "runs": runs})
        return lambda: lab.api(f"experiments/{experiment['id']}/sign-off/", {})

    measure("simulated 1", [("Malonic acid", 50), ("Malonic acid", 60)])()
    (result,) = lab.api(f"results/?compound={malonic['id']}")["results"]
    assert (result["value"], result["n"], result["form"]) == (pytest.approx(45), 2, "2 Na")

    # 3. Freeze, select and train.
    dataset = lab.api("datasets/", {"assay": assay})
    assert dataset["size"] == 76
    feature_set = lab.finish(lab.api("feature-sets/", {"dataset": dataset["id"], "pool": "2d", "seeds": 2}))
    assert len(lab.api(f"feature-sets/{feature_set}/")["descriptors"]) == 5
    lab.finish(lab.api("models/", {"assay": assay}))
    (model,) = lab.api("models/")["results"]
    assert (model["version"], model["current"], model["recipe"]) == (1, True, "best")

    # 4. ExChem.
    catalogue = lab.api("catalogues/")["results"][0]["id"]
    test_id = lab.finish(lab.api("blind-tests/", {"assay": assay, "catalogue": catalogue, "seed": 1}))
    candidates = lab.api(f"blind-tests/{test_id}/")["candidates"]
    assert len({candidate["code"] for candidate in candidates}) == 20
    asked = lab.api(f"models/{model['id']}/predict/", {"smiles": [one["code"] for one in candidates]})
    assert [one["prediction"] for one in asked] == pytest.approx([one["prediction"]["value"] for one in candidates])

    # 5. Every result is 10 points below its prediction. The test is scored at sign-off, and the schedule retrains.
    dropped = {"compound": candidates[0]["code"], "reason": "insoluble", "without_replacement": True}
    lab.api(f"blind-tests/{test_id}/drop/", dropped)
    sign_off = measure("simulated 2", [(one["code"], 110 - one["prediction"]["value"]) for one in candidates[1:]])
    assert lab.api(f"blind-tests/{test_id}/")["scores"] is None
    sign_off()
    scores = lab.api(f"blind-tests/{test_id}/")["scores"]
    assert (scores["n"], scores["rmse"]) == (19, pytest.approx(10))

    every_two_seconds = (
        "task = Schedule.objects.get().task; task.crontab = None; "
        "task.interval = IntervalSchedule.objects.create(every=2, period='seconds'); task.save()"
    )
    assert lab.run("shell", "-c", every_two_seconds).returncode == 0
    wait_for(lambda: len(lab.api("models/")["results"]) == 2)
    wait_for(lambda: lab.api("jobs/?kind=retrain_changed")["results"][0]["message"] == "ZE41: unchanged.")
    assert len(lab.api("jobs/?kind=train")["results"]) == 2
    assert lab.api(f"datasets/{lab.api('models/')['results'][0]['dataset']}/")["size"] == 95
    assert lab.api(f"blind-tests/{test_id}/")["candidates"][1]["prediction"] == candidates[1]["prediction"]


def test_new_home_gets_examples_survives_a_kill_and_stops_whole(lab, file):
    assert "password" in lab.start()
    assert json.loads(lab.request("/health/")[1]) == dict.fromkeys(["database", "broker", "worker", "scheduler"], "ok")
    assert "already running" in lab.run("up", "--port=0").stderr

    lab.stop(signal.SIGKILL)
    wait_for(lambda: lab.processes() == lab.processes("postgres"), 30)
    assert "password" not in lab.start()
    for job in lab.api("jobs/")["results"]:
        lab.finish(job)
    (served,) = lab.api(f"models/{lab.api('models/')['results'][0]['id']}/predict/", {"smiles": ["CCC(N)C(=O)O"]})
    assert len(lab.api("results/")["results"]) == 75
    assert [model["current"] for model in lab.api("models/")["results"]] == [True]
    (catalogue,) = lab.api("catalogues/")["results"]
    assert lab.api(f"compounds/?catalogue={catalogue['id']}&offset=4800")["results"]

    assert lab.stop() == 0
    wait_for(lambda: not lab.processes(), 10)
    assert len(lab.manage("export_results", "--assay", "ze41")) == 75
    (later,) = lab.manage("predict", file("smiles\nCCC(N)C(=O)O"), "--assay", "ZE41")
    assert float(later["prediction"]) == pytest.approx(served["prediction"], rel=1e-5)
    refused = lab.run("predict", "missing.csv", "--assay", "ZE41")
    assert (refused.returncode, refused.stderr) == (1, "Cannot read missing.csv: No such file or directory.\n")
    assert not lab.processes()
