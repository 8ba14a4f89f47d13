"""A lab that a released version backed up opens whole, and gives the answers that it gave then."""

import csv
import gzip
import json
import re
from pathlib import Path

import pytest

from core import jobs
from eudio.backups.writing import LEFT_EMPTY
from harness.lab import Lab
from modelling.science.validation import recipes
from registry.chemistry import substances

FOLDER = Path(__file__).with_name("26645c8")
JOB_TIMES = ("started_at", "heartbeat_at", "finished_at")
# What an upgrade works out afresh, by table: the columns whose stored values need not survive.
DERIVED = {
    "django_content_type": ("model",),
    "registry_compound": ("rules",),
    "core_job": ("state", "progress", "message", "log", "result_id", "result_type_id", "attempts", *JOB_TIMES),
    "modelling_blindtest": ("state", "scores", "other_scores"),
    "modelling_candidate": ("measured",),
}
RELEASED_JOB_KINDS = {
    *("add_few", "add_many", "back_up", "compute_share", "draw_landscape", "email_decision", "evaluate"),
    *("import_large_file", "import_small_file", "rebuild", "recompute_keys", "retrain_changed", "seal_rival"),
    *("select_candidates", "select_features", "train", "vote_on_folds"),
}


def tables_in(backup):
    """By table: its columns, and its rows as PostgreSQL's COPY writes them."""
    text = gzip.decompress(backup.read_bytes()).decode()
    blocks = re.findall(r"^COPY public\.(\w+) \(([^\n]*)\) FROM stdin;\n(.*?)^\\\.$", text, re.MULTILINE | re.DOTALL)
    return {table: (columns.split(", "), cells_of(rows)) for table, columns, rows in blocks}


def cells_of(copied):
    return [line.split("\t") for line in copied.split("\n") if line]


def stored_rows(lab, table, columns):
    with lab.connect() as database, database.cursor() as cursor:
        cursor.execute("SET timezone = 'UTC'")
        with cursor.copy(f"COPY {table} ({', '.join(columns)}) TO STDOUT") as copy:
            return cells_of(b"".join(copy).decode())


def is_kept(old, new):
    """A JSON object may have gained keys."""
    if old == new or not (old == "{}" or old.startswith('{"')):
        return old == new
    old, new = (json.loads(cell.replace("\\\\", "\\")) for cell in (old, new))
    return old.items() <= new.items()


def assert_nothing_is_lost(lab, backup):
    for table, (columns, rows) in tables_in(backup).items():
        if table == "auth_group_permissions":
            continue  # the roles' rights are set anew at every start
        kept = [at for at, column in enumerate(columns) if column not in DERIVED.get(table, ())]
        by_key = {row[0]: row for row in stored_rows(lab, table, columns)}
        for row in rows:
            assert row[0] in by_key, f"{table} has lost the row {row[0]}"
            if table == "registry_batch" and substances.charge_remark(row[columns.index("smiles")]):
                # Drawn as a bare ion, it lacked or had too many protons.
                weight = columns.index("formula_weight")
                assert round(abs(float(row[weight]) - float(by_key[row[0]][weight])) / 1.008, 2) in (0, 1, 2)
                continue
            changed = [columns[at] for at in kept if not is_kept(row[at], by_key[row[0]][at])]
            assert not changed, f"{table} {row[0]} has another {changed}"


def assert_same_answers(found, expected_file):
    expected = list(csv.DictReader(expected_file.read_text().splitlines()))
    assert len(found) == len(expected)
    for ours, theirs in zip(found, expected, strict=True):
        for column, cell in theirs.items():
            if column in ("prediction", "low", "high"):
                assert float(ours[column]) == pytest.approx(float(cell), abs=0.01)
            elif column != "influences":
                assert ours[column] == cell


def assert_same_or_retired(lab, asked, assay, version, answers):
    """The learner `blend` is gone. Its models say so, and the assay still predicts."""
    its = "SELECT learner FROM modelling_trainedmodel, experiments_assay AS assay WHERE assay.id = assay_id"
    if lab.sql(f"{its} AND name = %s AND version = %s", assay, version) == ["blend"]:
        assert "no longer predicts" in lab.run("predict", asked, "--assay", assay, "--model", version).stderr
        assert lab.manage("predict", asked, "--assay", assay)[0]["prediction"]
    else:
        assert_same_answers(lab.manage("predict", asked, "--assay", assay, "--model", version), answers)


def restored(backup):
    lab = Lab()
    lab.manage("restore", backup)
    return lab


@pytest.fixture(scope="module")
def lab():
    with restored(FOLDER / "lab.sql.gz") as lab, lab.database_running():
        yield lab


def test_released_lab_has_a_row_in_every_table():
    tables = tables_in(FOLDER / "lab.sql.gz")
    assert len(tables) > 60 and not set(tables) & set(LEFT_EMPTY)
    assert [table for table, (_, rows) in tables.items() if not rows] == []


def test_every_row_is_found_again(lab):
    assert_nothing_is_lost(lab, FOLDER / "lab.sql.gz")
    assert_same_answers(lab.manage("export_results", "--assay", "Simulated bench"), FOLDER / "exported_bench.csv")


@pytest.mark.parametrize("answers", sorted(FOLDER.glob("predicted_*.csv")), ids=lambda path: path.stem)
def test_every_model_predicts_what_it_did(lab, answers):
    _, asked, version = answers.stem.split("_")
    assay = {"compounds": "Simulated", "reactions": "Simulated rates"}[asked]
    assert_same_or_retired(lab, FOLDER / f"{asked}.csv", assay, int(version[1:]), answers)


def test_blind_tests_gain_what_they_were_sealed_for_and_lose_a_wrong_score(lab):
    assert set(lab.sql('SELECT "concentration_M" FROM modelling_candidate')) == {0.05}
    assert lab.sql("SELECT conditions ->> 'medium' FROM modelling_blindtest") == ["0.5 wt% NaCl"] * 2
    assert lab.sql("SELECT state FROM modelling_blindtest WHERE scores IS NULL ORDER BY id") == ["ordered"] * 2
    assert "at 0.0005 M" in lab.sql("SELECT results -> 0 ->> 'fault' FROM modelling_candidate ORDER BY id")[0]
    assert lab.sql("SELECT known_from -> 0 ->> 'assay' FROM modelling_sealedprediction WHERE id = 3") == [
        "Simulated twin"
    ]
    assert "blind test 1 had an RMSE" in lab.sql("SELECT message FROM core_job WHERE kind = 'rescore_all'")[0]


def test_keys_are_renewed_and_their_collisions_listed(lab, file):
    assert "need you.\nEU-000022 and EU-000023: These" in lab.sql(
        "SELECT message FROM core_job WHERE kind = 'recompute_keys'"
    )[-1].replace("EU-000023 and EU-000022", "EU-000022 and EU-000023")
    assert lab.manage("import_compounds", file("smiles\nCCO[PH](=O)OCC"))[0]["status"] == "existing"
    assert lab.sql("SELECT content ->> 'medium' FROM experiments_signedsheet") == ["0.5 wt% NaCl"]
    assert lab.sql("SELECT form FROM registry_synonym WHERE name = 'Sodium propionate'") == ["Na"]


def test_models_gain_their_recipe_and_constants(lab):
    stored = lab.sql("SELECT jsonb_build_array(recipe, definition, parameters) FROM modelling_trainedmodel ORDER BY id")
    name, definition, parameters = stored[3]
    assert (name, definition["pooled"], len(definition["key_descriptors"]), parameters["reach"]) == (
        "best",
        True,
        37,
        1.5,
    )
    for _, definition, parameters in stored:
        if definition["learner"] != "blend":
            assert parameters.keys() == recipes.learner(definition["learner"]).get_params().keys()


def test_every_kind_of_job_keeps_its_stored_name():
    assert set(jobs.KINDS) >= RELEASED_JOB_KINDS


def test_jobs_that_were_queued_before_the_upgrade_run(lab):
    queued = lab.sql("SELECT id FROM core_job WHERE state = 'queued' ORDER BY id")
    assert len(queued) >= 9
    lab.manage("shell", "--no-imports", "--command", f"from core import jobs\nfor job in {queued}: jobs.run(job)")
    refused = lab.sql("SELECT message FROM core_job WHERE id = ANY(%s) AND state <> 'done'", queued)
    # Those that need the old version of `best` name its refit.
    assert len(refused) == 3 and all("Use v6, its refit." in message for message in refused), refused


def test_larger_released_lab_opens_too(shared):
    folder = shared / "releases" / "26645c8"
    with restored(folder / "lab.sql.gz") as lab, lab.database_running():
        assert_nothing_is_lost(lab, folder / "lab.sql.gz")
        assert_same_answers(lab.manage("export_results", "--assay", "Bench"), folder / "exported_bench.csv")
        for asked, assay, version in (("compounds", "ZE41", 1), ("compounds", "ZE41", 2), ("reactions", "SNAr", 1)):
            answers = folder / f"predicted_{assay.lower()}_v{version}.csv"
            assert_same_or_retired(lab, folder / f"{asked}.csv", assay, version, answers)
