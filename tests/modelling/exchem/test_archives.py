"""Archives verify outside Eudio, and no longer once a figure is changed. The measurements are simulated."""

import hashlib
import json
import re
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest

from core.errors import Refusal
from modelling.models import BlindTest
from modelling.services.blind_tests import ordering


def verify(folder):
    return subprocess.run([sys.executable, "-I", "-S", folder / "verify.py"], capture_output=True, text=True, cwd="/")


def exported(manage, tmp_path, command, *options):
    manage(command, tmp_path / "archive.zip", "--assay", "ZE41", *options)
    zipfile.ZipFile(tmp_path / "archive.zip").extractall(folder := tmp_path / command)
    done = verify(folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


def forged(folder, name, old, new):
    """What the check says of a changed figure, where whoever changed it has also renewed the digests."""
    before = {
        path: path.read_text() for path in (folder / name, folder / "SHA256SUMS", folder / "ro-crate-metadata.json")
    }
    (folder / name).write_text(re.sub(old, new, before[folder / name], count=1))
    assert verify(folder).returncode == 1
    for changed in (name, "ro-crate-metadata.json"):
        digests = [
            hashlib.sha256(text.encode()).hexdigest()
            for text in (before[folder / changed], (folder / changed).read_text())
        ]
        for listing in ("ro-crate-metadata.json", "SHA256SUMS"):
            (folder / listing).write_text((folder / listing).read_text().replace(*digests))
    done = verify(folder)
    for path, text in before.items():
        path.write_text(text)
    assert done.returncode == 1 and "has been changed" not in done.stdout
    return done.stdout


def test_archives_of_a_blind_test_a_model_and_an_assay(select, manage, ze41, api, tmp_path, admin_client):
    picks = select("--count", 3, "--reserve", 1, "--save")
    test = BlindTest.objects.get()
    address = f"/api/v1/blind-tests/{test.id}/"
    deposited = api.get(address + "manifest/").getvalue()
    assert hashlib.sha256(deposited).hexdigest() == api.get(address).json()["digest"]
    assert picks[0]["smiles"].encode() not in deposited
    own = [{"compound": pick["compound"], "prediction": at} for at, pick in enumerate(picks)]
    assert api.post(address + "seal/", {"predictor": "=Mine", "predictions": own}).status_code == 200
    with pytest.raises(Refusal, match="no score yet"):
        manage("export_blind_test", tmp_path / "early.zip", "--assay", "ZE41", "--round", 1)

    (experiment,) = ordering.set_up_experiments(test=test)
    for at, run in enumerate(experiment.runs.all()):
        volume = 97 + at if run.batch is None else 11 * at
        readings = {"times_h": [0, 18, 22], "volumes_ml": [0, volume, volume + 7], "temperature_c": 21 + at % 2}
        more = {"mass_loss_mg": volume, "area_cm2": 2 + at, "excluded_because": "A leak" if at in (2, 4) else ""}
        assert api.patch(f"/api/v1/runs/{run.id}/", readings | more).status_code == 200
    manage("sign_off", experiment.name, "--assay", "ZE41")

    folder = exported(manage, tmp_path, "export_blind_test", "--round", 1)
    assert (folder / "manifests/0001.json").read_bytes() == deposited
    graph = {one["@id"]: one for one in json.loads((folder / "ro-crate-metadata.json").read_text())["@graph"]}
    assert all((folder / part["@id"]).is_file() for part in graph["./"]["hasPart"])
    assert len(ElementTree.parse(folder / "figures/parity-1.svg").findall("{*}circle")) == 3
    assert "3 candidates were chosen from Shelf" in (folder / "methods.md").read_text()
    assert "The efficiency of flask" in forged(folder, "readings.csv", ",18,33\n", ",18,31\n")
    assert "The rmse of" in forged(folder, "scores.csv", r"(new,3,)\d+", r"\g<1>1")
    assert "not what manifest.json sealed" in forged(folder, "predictions.csv", "Mine,0,", "Mine,5,")

    assert "The result of" in forged(exported(manage, tmp_path, "export_model"), "scored.csv", ",-215,", ",-15,")
    results = exported(manage, tmp_path, "export_assay")
    assert (results / "excorr.csv").read_text().startswith("IUPAC,isomeric_SMILES,BaseMaterial,Alloy,Method,")
    pages = (f"/admin/modelling/blindtest/{test.id}/archive/", f"/admin/experiments/assay/{ze41.id}/archive/")
    assert all(admin_client.get(page).getvalue().startswith(b"PK") for page in pages)
