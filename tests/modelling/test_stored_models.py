"""A stored model means what it meant, or says that it no longer can.

`guards/` holds a small model of each learner with its predictions. If a change moves one, make the constant a
parameter, or raise the method's version and write the guards anew: `EUDIO_NEW_GUARDS=1 bin/test -k guard`.
"""

import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core.arrays import to_bytes
from core.errors import Refusal
from core.progress import SILENT
from eudio import upgrading
from experiments.models import Assay
from harness.reactions import CHAINS, LEAVING, SN2, simulated_rates, substitution
from modelling.kinds import KINDS
from modelling.kinds.reactions.kind import row_of
from modelling.models import DatasetRow, TrainedModel
from modelling.science.learners.pooled.learner import PooledProcess
from modelling.science.learners.solutions import Solutions
from modelling.science.validation import recipes
from modelling.science.validation.recipes import LEARNERS, Selection
from modelling.services.features import preparing
from modelling.services.training import methods, predicting, promotion
from registry.chemistry.solvents import Medium, standard
from registry.models import Solvent
from registry.services import solvents

GUARDS = Path(__file__).with_name("guards")
SMALL = {"trees": 3, "seeds": 1, "folds": 2, "hidden": (4,)}
COMPOUNDS = [f"{'C' * length}{end}" for length in range(1, 5) for end in ("C(=O)O", "CN", "c1ccccc1O")]
ASSAYS = np.array([0, 1, 2] * 4 + [0] * 3)
ASKED = ["NCC(=O)O", "OC(=O)c1ccccc1O", "CCS"]


def table_of(kind, recipe, descriptors):
    """Simulated rows. The last three are those that a guard is asked about."""
    if kind == "compounds":
        x = preparing.descriptors([*COMPOUNDS, *ASKED], descriptors, recipe.pooled, SILENT).values
        return Solutions.of(x, np.geomspace(0.001, 0.1, len(x)), assay=ASSAYS) if recipe.pooled else x
    reactions = [substitution(chain, leaving, "O") for chain in CHAINS for leaving in LEAVING]
    rows = [
        row_of(smiles, "", Medium(liquid, 1 - at / 20), 280 + 5 * at, 0)
        for at, (smiles, liquid) in enumerate(zip(reactions, standard(), strict=False))
    ]
    return KINDS[kind].data(rows, recipe, SILENT).x


def write_guard(kind, recipe, path):
    descriptors = []
    if kind == "compounds":
        rows = [DatasetRow(structure=smiles, group=smiles, value=0) for smiles in COMPOUNDS]
        voted = ["MolWt", "TPSA", "MolLogP"]
        descriptors = (
            voted if recipe.selection else preparing.prepare(rows, recipe.features, SILENT, fill=recipe.pooled).names
        )
    x = table_of(kind, recipe, descriptors)
    known = recipes.learner(recipe.learner).get_params()
    learner = recipes.learner(recipe.learner, **{name: value for name, value in SMALL.items() if name in known})
    learner.fit(x[:-3], 90 * np.sin(np.arange(len(x) - 3)))
    record = {
        "descriptors": descriptors,
        "methods": methods.used_by(recipe, descriptors),
        "parameters": learner.get_params(),
    }
    path.with_suffix(".safetensors").write_bytes(to_bytes(learner.arrays_))
    path.write_text(json.dumps(record | {"predictions": learner.predict(x[-3:]).tolist()}) + "\n")


@pytest.mark.parametrize("learner", LEARNERS)
def test_guard_of_each_learner_predicts_what_it_did(db, learner):
    kind, recipe = next((kind, one) for kind in KINDS for one in KINDS[kind].recipes.values() if one.learner == learner)
    path = GUARDS / f"{learner}.json"
    if os.environ.get("EUDIO_NEW_GUARDS"):
        write_guard(kind, recipe, path)
    record = json.loads(path.read_text())
    expected = record.pop("predictions")
    model = TrainedModel(learner=learner, weights=path.with_suffix(".safetensors").read_bytes(), **record)
    assert methods.changed(model) == [], "The method has a new version: write the guards anew."
    assert record["parameters"].keys() == recipes.learner(learner).get_params().keys()
    found = predicting.learner_of(model).predict(table_of(kind, recipe, model.descriptors)[-3:])
    assert found == pytest.approx(expected, rel=2e-4, abs=0.01)


def test_new_constants_and_recipes_leave_a_stored_model_as_it_was(ze41, train, manage, file, monkeypatch):
    train()
    asked = file("smiles\nOC(=O)CCC(=O)O")
    before = manage("predict", asked, "--assay", "ZE41")
    defaults = tuple(3 if value == 1.5 else value for value in PooledProcess.__init__.__defaults__)
    monkeypatch.setattr(PooledProcess.__init__, "__defaults__", defaults)
    monkeypatch.setitem(recipes.RECIPES, "best", replace(recipes.RECIPES["best"], pooled=False, features=Selection()))
    assert PooledProcess().chemistry_reach == 3
    assert manage("predict", asked, "--assay", "ZE41") == before


def test_edited_solvents_leave_a_stored_model_as_it_was(manage, file):
    solvents.add_standard()
    manage("import_reactions", file(simulated_rates()), "--assay", "SN2", "--value", "logk")
    manage("train", "--assay", "SN2")
    media = ("methanol", "acetonitrile", "methanol:water (60:40 v/v)")
    asked = file("\n".join(["reaction,solvent,temperature_K", *(f"{SN2},{medium},298" for medium in media)]))
    before = manage("predict", asked, "--assay", "SN2")
    Solvent.objects.update(kt_alpha=1.9, density=2)
    Solvent.objects.filter(name="methanol").update(name="wood spirit", synonyms=["methanol"])
    assert manage("predict", asked, "--assay", "SN2") == before
    manage("train", "--assay", "SN2", "--promote")
    assert manage("predict", asked, "--assay", "SN2")[1]["prediction"] != before[1]["prediction"]
    assert Assay.objects.get().datasets.count() == 2


def test_model_whose_method_has_changed_refuses_and_the_upgrade_refits_it(
    ze41, train, manage, file, monkeypatch, api, admin_client
):
    train("--recipe", "exchem")
    train("--recipe", "best", "--promote")
    old, asked = promotion.current_model(ze41), file("smiles\nOC(=O)CCC(=O)O")
    monkeypatch.setitem(LEARNERS, "pooled_process", replace(LEARNERS["pooled_process"], version="later"))
    with pytest.raises(Refusal, match=r"v2 no longer predicts, since Eudio's method has changed \(learner\)"):
        manage("predict", asked, "--assay", "ZE41")

    upgrading.finish()
    upgrading.finish()
    refit = promotion.current_model(ze41)
    assert (refit.version, refit.refit_of, refit.dataset, refit.recipe) == (3, old, old.dataset, "best")
    assert manage("predict", asked, "--assay", "ZE41")[0]["prediction"]
    address = f"/api/v1/models/{old.id}/"
    assert "Use v3, its refit" in api.post(address + "predict/", {"smiles": ["CCO"]}).json()["detail"]
    assert api.post(address + "make-current/").status_code == 400
    assert api.get(address).json()["scores"][0]["rmse"] == old.report.rmse
    assert api.get(address + "predictions/").getvalue().count(b"\n") == 76
    assert "no longer predicts" in admin_client.get(f"/admin/modelling/trainedmodel/{old.id}/change/").text
    assert promotion.roll_back(model=refit).version == 1
