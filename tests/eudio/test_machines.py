"""A site and two workers in homes of their own, which share only DATABASE_URL and BROKER_URL."""

import ssl
from contextlib import ExitStack
from pathlib import Path

import pytest
from django.db import connection
from kombu import Connection

from core.errors import Refusal
from core.models import Job
from eudio import addresses, first_use
from harness.lab import Lab, wait_for
from harness.servers import PASSWORD, Servers
from modelling.services.training import selection

SMALL = ["CO", "CCO", "C=O", "CN", "CC", "OC=O", "CC=O", "NC=O", "COC", "CS", "CC#N", "NCC"]


@pytest.fixture(scope="module")
def servers():
    with Servers() as made:
        yield made


@pytest.fixture(scope="module")
def machines(servers):
    """All start at once on a database that has no tables yet."""
    shared = servers.variables("lab")
    with ExitStack() as stack:
        site, *workers = (stack.enter_context(Lab(core, **shared)) for core in (None, 0, 1))
        site.launch("--empty", "--only", "site", "scheduler")
        workers[0].launch("--only", "worker")
        workers[1].launch("--only", "worker", "scheduler")
        assert ["password" in machine.greeting() for machine in (site, *workers)] == [True, False, False]
        wait_for(lambda: len(site.sql("SELECT machine FROM core_pulse")) == 4)
        yield site, *workers


def test_machines_set_the_database_up_once_and_run_only_their_parts(machines):
    site, worker, _ = machines
    assert site.is_healthy()
    assert site.sql("SELECT username FROM auth_user") == ["admin"]
    assert site.sql("SELECT name FROM django_migrations GROUP BY app, name HAVING count(*) > 1") == []
    assert not site.processes("--queues=long") + worker.processes("gunicorn") + worker.processes("\0beat")
    assert not any((machine.home / "programs").exists() for machine in machines)


def test_upload_at_the_site_is_loaded_elsewhere_and_two_workers_share_a_job(machines):
    site = machines[0]
    made_up = "".join(f"{smiles},{5 * place}\n" for place, smiles in enumerate(SMALL))
    site.finish(site.upload("results/import/", f"smiles,ie\n{made_up}", assay="Small"))
    assert len(site.api("compounds/?mode=substructure&q=C%3DO")["results"]) == 4
    assert site.api("compounds/?mode=similar&q=OCC")["results"][0]["smiles"] == "CCO"
    dataset = site.api("datasets/", {"assay": site.api("assays/")["results"][0]["id"]})
    with site.holding_up("modelling_computed") as reached:
        choices = {"pool": "xtb_orbitals", "method": "anova", "size": 1, "folds": 2, "seeds": 1}
        job = site.api("feature-sets/", {"dataset": dataset["id"], **choices})
        reached(2)
    assert len(site.api(f"feature-sets/{site.finish(job)}/")["descriptors"]) == 1
    assert set(site.sql("SELECT attempts FROM core_job WHERE parent_id = %s", job["id"])) == {1}


def test_two_schedulers_that_fire_together_start_one_backup(machines):
    site = machines[0]
    tasks, intervals = "django_celery_beat_periodictask", "django_celery_beat_intervalschedule"
    site.sql(f"INSERT INTO {intervals} VALUES (1, 1000, 'days')")
    site.sql(f"UPDATE {tasks} SET crontab_id = NULL, interval_id = 1, last_run_at = now() - interval '3 days'")
    (fired,), earlier = site.sql(f"SELECT total_run_count FROM {tasks}"), site.api("jobs/?kind=back_up")["results"]
    with site.holding_up(tasks) as reached:
        site.sql(f"UPDATE {intervals} SET every = 1")
        reached(2)
    wait_for(lambda: not site.sql("SELECT pid FROM pg_locks WHERE relation = %s::regclass", tasks))
    job, *others = site.api("jobs/?kind=back_up")["results"]
    assert (len(others), site.sql(f"SELECT total_run_count FROM {tasks}")) == (len(earlier), [fired + 1])
    (path,) = site.sql("SELECT path FROM eudio_backup WHERE id = %s", site.finish(job))
    assert Path(path).is_file()
    assert Path(path).parents[1] in (machines[0].home, machines[2].home)


def test_backup_of_the_embedded_database_restores_into_a_serving_site_on_another_server(servers, lab, tmp_path):
    lab.manage("load_study", "ze41")
    lab.manage("backup", tmp_path / "embedded")
    with Lab(**servers.variables("moved")) as site:
        site.launch("--empty", "--only", "site")
        site.greeting()
        serving = site.processes("gunicorn")
        site.manage("restore", tmp_path / "embedded")
        wait_for(lambda: not set(serving) & set(site.processes("gunicorn")))
        assert len(site.api("results/")["results"]) == 75
        search = ("search", "c1ccccc1O", "--mode", "substructure")
        assert site.manage(*search) == lab.manage(*search) != []


def test_unusable_servers_are_refused_in_a_sentence_without_the_password(servers, machines):
    bare = servers.variables("bare", cartridge=False)
    working = {"DATABASE_URL": machines[0].environment["DATABASE_URL"]}
    for variables, expected in (
        (bare, "Have a PostgreSQL superuser run CREATE EXTENSION rdkit"),
        ({"DATABASE_URL": bare["DATABASE_URL"].replace(PASSWORD, f"{PASSWORD}2")}, "authentication failed"),
        (working | {"BROKER_URL": servers.broker_url.replace("@", "2@")}, "broker did not answer"),
    ):
        with Lab(**variables) as lab:
            done = lab.run("up", "--port=0")
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
        assert expected in done.stderr
        assert PASSWORD not in done.stderr


@pytest.mark.parametrize("url", ["sqlite:///db", "postgres://me:1/secret@host/db", "redis://:1#secret@host", "secret"])
@pytest.mark.parametrize("read", [addresses.database, addresses.broker])
def test_malformed_url_is_refused_without_being_repeated(read, url):
    with pytest.raises(Refusal, match="must look like") as refusal:
        read(url)
    assert "secret" not in str(refusal.value)


def test_encrypted_broker_has_its_certificate_checked():
    assert Connection(addresses.broker("rediss://host/0")).ssl == {"ssl_cert_reqs": ssl.CERT_REQUIRED}


def test_cartridge_that_is_too_old_is_refused(db):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE pg_extension SET extversion = '3.8' WHERE extname = 'rdkit'")
    with pytest.raises(Refusal, match=r"cartridge is 3\.8, and Eudio needs 4\.2\.0 or later"):
        first_use.prepare_database()


def test_part_of_eudio_cannot_run_on_the_embedded_servers(manage):
    with pytest.raises(Refusal, match="needs DATABASE_URL and BROKER_URL"):
        manage("up", "--only", "worker")


def test_vote_in_shares_gives_the_answer_of_the_whole(manage, ze41, monkeypatch):
    vote = ("select_features", "--assay", "ZE41", "--pool", "2d", "--seeds", "2", "--folds", "3")
    whole = manage(*vote)
    monkeypatch.setattr(selection, "SHARE_S", 1e-6)
    assert manage(*vote) == whole
    assert Job.objects.filter(kind="vote_on_folds", state="done").count() == 3
