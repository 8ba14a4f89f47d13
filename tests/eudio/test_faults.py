"""Faults, dealt to the real processes of one lab. The imported efficiencies are made up."""

import itertools
import os
import shutil
import signal
from contextlib import suppress

import psycopg
import pytest
from celery import Celery

from eudio import postgres
from eudio.home import Home
from harness.lab import Lab, wait_for

# The same request twice would be one job.
seeds = itertools.count()
MODELS, FEATURE_SETS = "modelling_trainedmodel", "modelling_featureset"


@pytest.fixture(scope="module")
def lab():
    with Lab() as made:
        made.manage("load_study", "ze41")
        made.start("--empty")
        made.assay = made.api("assays/")["results"][0]["id"]
        made.dataset = made.api("datasets/", {"assay": made.assay})["id"]
        yield made


def kill(lab, containing):
    pids = lab.processes(containing)
    assert pids
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def count(lab, table):
    return lab.sql(f"SELECT count(*) FROM {table}")[0]


def now(lab, job):
    return lab.api(f"jobs/{job['id']}/")


def select(lab):
    """Starts the quickest of the long jobs."""
    return lab.api(
        "feature-sets/", {"dataset": lab.dataset, "pool": "2d", "method": "anova", "seeds": 1, "seed": next(seeds)}
    )


def test_worker_killed_in_mid_training_leaves_one_whole_model(lab):
    with lab.holding_up(MODELS):
        job = lab.api("models/", {"assay": lab.assay})
        wait_for(lambda: now(lab, job)["progress"] > 0)
        kill(lab, "--queues=long")
    lab.finish(job)
    (model,) = lab.api("models/")["results"]
    assert (now(lab, job)["attempts"], model["version"], model["current"]) == (2, 1, True)
    assert lab.api(f"models/{model['id']}/predict/", {"smiles": ["CCC(N)C(=O)O"]})[0]["prediction"] is not None


def test_jobs_survive_a_broker_that_is_killed_and_forgets_its_queue(lab):
    before = count(lab, FEATURE_SETS)
    with lab.holding_up(FEATURE_SETS) as reached:
        jobs = [select(lab)]
        reached()
        jobs += [select(lab), select(lab)]
        # Stopped, `up` cannot start the broker again just yet.
        lab.process.send_signal(signal.SIGSTOP)
        try:
            kill(lab, "valkey-server")
            wait_for(lambda: not lab.is_healthy())
            shutil.rmtree(lab.home / "broker/appendonlydir")
            jobs.append(select(lab))
        finally:
            lab.process.send_signal(signal.SIGCONT)
    assert len({lab.finish(job) for job in jobs}) == count(lab, FEATURE_SETS) - before == 4
    assert [now(lab, job)["attempts"] for job in jobs] == [1] * 4


def test_postgresql_killed_in_mid_import_loads_the_file_once(lab):
    acknowledged = lab.api("compounds/", {"smiles": "BrCCCBr", "name": "Acknowledged"})
    before = count(lab, "registry_compound")
    rows = "".join(f"{'C' * length}[SiH3],{length}\n" for length in range(1, 21))
    with lab.holding_up("experiments_result") as reached:
        job = lab.upload("results/import/", f"smiles,ie\n{rows}", assay="Crash")
        reached()  # it has written the assay and the compounds, and none of the results
        kill(lab, "bin/postgres")
        wait_for(lambda: "not properly shut down" in (lab.home / "logs/database.log").read_text())
    wait_for(lab.is_healthy)
    imported = lab.finish(job)
    assert lab.sql("SELECT counts FROM core_import WHERE id = %s", imported) == [{"new": 20}]
    assert (count(lab, "experiments_result"), count(lab, "registry_compound") - before) == (75 + 20, 20)
    assert now(lab, job)["attempts"] == 2
    assert lab.api(f"compounds/{acknowledged['id']}/")["name"] == "Acknowledged"


def test_task_delivered_twice_runs_once(lab):
    before = count(lab, FEATURE_SETS)
    log = lab.home / "logs/short-worker.log"

    def deliver_again():
        """To the other worker, which is free."""
        with Celery(broker=f"redis+socket://{lab.home}/sockets/valkey.sock", set_as_current=False) as celery:
            task = celery.send_task("run_job", [job["id"]], queue="short")
        wait_for(lambda: f"[{task.id}] succeeded" in log.read_text())

    with lab.holding_up(FEATURE_SETS) as reached:
        job = select(lab)
        reached()
        deliver_again()
    lab.finish(job)
    deliver_again()
    assert (now(lab, job)["attempts"], count(lab, FEATURE_SETS) - before) == (1, 1)


def test_long_job_blocks_no_short_one_and_can_be_cancelled_and_retried(lab):
    before = count(lab, FEATURE_SETS)
    with lab.holding_up(FEATURE_SETS) as reached:
        job, behind = select(lab), select(lab)
        reached()
        lab.finish(lab.upload("compounds/import/", "smiles\nICCCI"))
        assert [now(lab, one)["state"] for one in (job, behind)] == ["running", "queued"]
        lab.api(f"jobs/{job['id']}/cancel/", {})
    lab.finish(behind)
    assert (now(lab, job)["state"], count(lab, FEATURE_SETS) - before) == ("cancelled", 1)
    lab.finish(lab.api(f"jobs/{job['id']}/retry/", {}))
    assert count(lab, FEATURE_SETS) - before == 2


def test_import_cancelled_at_the_last_moment_loads_nothing(lab):
    with lab.holding_up("experiments_result") as reached:
        job = lab.upload("results/import/", "smiles,ie\nCCO,1", assay="Cancelled")
        reached()
        lab.api(f"jobs/{job['id']}/cancel/", {})
    wait_for(lambda: not lab.sql("SELECT pid FROM pg_locks WHERE classid = 2 AND objid = %s", job["id"]))
    assert not lab.api("assays/?name=Cancelled")["results"]


def test_job_resumes_after_up_is_killed_and_a_clean_stop_costs_it_no_attempt(lab):
    before = count(lab, FEATURE_SETS)
    with lab.holding_up(FEATURE_SETS) as reached:
        job = select(lab)
        reached()
        lab.stop(signal.SIGKILL)
        wait_for(lambda: lab.processes() == lab.processes("postgres"))
        lab.start()
        wait_for(lambda: now(lab, job)["attempts"] == 2)
        assert lab.stop() == 0
    lab.start()
    lab.finish(job)
    assert (now(lab, job)["attempts"], count(lab, FEATURE_SETS) - before) == (2, 1)


def test_backup_while_serving_restores_the_same_rows_history_and_predictions(lab, file, tmp_path):
    def contents(of):
        tables = of.sql(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ 'pulse|celery_beat|core_job'"
        )
        return {table: of.sql(f"SELECT whole::text FROM {table} whole ORDER BY 1") for table in tables}

    if not count(lab, MODELS):
        lab.manage("train", "--assay", "ZE41")
    lab.sql("UPDATE registry_compound SET name = 'Renamed' WHERE name = 'Glycine'")
    asked = ("predict", file("smiles\nCCC(N)C(=O)O"), "--assay", "ZE41")
    predicted, backup = lab.manage(*asked), tmp_path / "lab.sql.gz"
    with lab.holding_up(FEATURE_SETS) as reached:
        unfinished = select(lab)
        reached()
        lab.manage("backup", backup)
        rows = contents(lab)
    assert any("Glycine" in row for row in rows["registry_compoundevent"])
    assert backup.stat().st_mode & 0o777 == 0o600

    with Lab() as new:
        assert new.token
        new.manage("restore", backup)
        with postgres.running(Home(new.home)):
            assert contents(new) == rows
            assert new.manage(*asked) == predicted
            assert "password" not in new.start()
            new.token = lab.token
            new.finish(unfinished)
            assert new.api("compounds/?mode=substructure&q=OC(%3DO)c1ccccc1O")["results"]
            assert new.api("compounds/", {"smiles": "BrCCCCCBr"})
            with pytest.raises(psycopg.errors.RaiseException):
                new.sql(f"DELETE FROM {MODELS}")
            refused = new.run("restore", backup)
            assert (refused.returncode, refused.stderr.count("already has data")) == (1, 1)
            new.stop()
