import io
import json
import random
import re

import numpy as np
import pandas as pd
import pytest

from core.admin import panels
from core.errors import Refusal
from experiments.models import Assay
from harness.reactions import PYRIDONE, SN2, renumbered, simulated_rates, substitution
from modelling.models import TrainedModel
from modelling.services.datasets import freezing
from registry.models import Reaction, Solvent


def test_reproduce_stores_nothing_and_agrees_with_evaluate_on_any_numbering(load, manage, file):
    header, *lines = simulated_rates().splitlines()
    table = manage(
        "reproduce", "reactions", file("\n".join([header, *lines, lines[0], "CC>>CO,MeOH,298,1"])), "--value", "logk"
    )
    assert [(one["recipe"], one["split"], one["n"]) for one in table] == [
        (recipe, split, "36") for recipe in ("tutorial", "best") for split in ("random", "transformation", "solvent")
    ]
    assert all(float(best["mae"]) < float(plain["mae"]) for plain, best in zip(table[:2], table[3:5], strict=True))
    assert not Reaction.objects.exists() and not Assay.objects.exists()

    other = random.Random(0)
    load(
        "\n".join(
            [header, *(re.sub("^[^,]*", lambda found: renumbered(found[0], other), line) for line in lines[::-1])]
        )
    )
    evaluated = manage("evaluate", "--assay", "SN2", "--recipe", "tutorial")
    assert [(one["split"], one["rmse"]) for one in evaluated] == [(one["split"], one["rmse"]) for one in table[:3]]
    (reseeded,) = manage("evaluate", "--assay", "SN2", "--recipe", "tutorial", "--split", "random", "--seed", "1")
    assert reseeded["rmse"] != table[0]["rmse"]


def test_model_of_reactions_through_commands_pages_and_rest(sn2, manage, file, api, admin_client):
    (trained,) = manage("train", "--assay", "SN2")
    assert (trained["recipe"], trained["split"], trained["current"]) == ("best", "transformation", "true")
    assert float(manage("rebuild", "--assay", "SN2")[0]["largest_difference"]) < 1e-6

    new = substitution("[CH3:7][CH2:6][CH2:5][CH2:1]", "Br", "O")
    known = renumbered(SN2, random.Random(0))
    asked = [(known, "methanol", 298), (new, "DMSO", 298), (known, "toluene", 298), (new, "toluene", 298)]
    asked += [(PYRIDONE, "DMSO", 298), (known, "50% MeOH", 400), ("CCBr>>CCO", "MeOH", 298), (known, "ouzo", 298)]
    text = "\n".join(["reaction,solvent,temperature_K", *(",".join(map(str, row)) for row in asked)])
    found = manage("predict", file(text), "--assay", "SN2")
    assert [one["in_domain"] for one in found] == ["true", *["false"] * 5, "", ""]
    said = [("New transformation" in one["message"], "New solvent" in one["message"]) for one in found]
    assert said[:6] == [(False, False), (True, False), (False, True), (True, True), (True, False), (False, True)]
    for at, cause in enumerate(["change of bonds", "training temperatures", "not atom-mapped", "unknown"], 4):
        assert cause in found[at]["message"]
    assert float(found[0]["prediction"]) == pytest.approx(-1 + 10 - 4000 / 298, abs=0.5)
    widths = [float(one["high"]) - float(one["low"]) for one in found[:5]]
    assert 0 < widths[0] <= min(widths[1:3]) and widths[3] > max(widths[1:3]) and widths[4] > widths[1]
    assert Reaction.objects.count() == 18

    model = TrainedModel.objects.get()
    address = f"/api/v1/models/{model.id}/"
    query = {"reaction": known, "solvent": "MeOH", "temperature_K": 298}
    (answer,) = api.post(f"{address}predict/", {"reactions": [query]}).json()
    assert answer["prediction"] == pytest.approx(float(found[0]["prediction"]))
    assert answer["neighbours"][0]["similarity"] == 1
    assert api.post(f"{address}predict/", {"smiles": ["CCO"]}).status_code == 400
    features, folds, held_out = (
        pd.read_csv(io.BytesIO(api.get(f"{address}{name}/").getvalue()))
        for name in ("features", "folds", "predictions")
    )
    assert features.shape == (36, 7 + len(model.descriptors))
    assert folds[folds.split == "transformation"].groupby("group").fold.nunique().max() == 1
    errors = np.square(held_out.value - held_out.out_of_fold).groupby(held_out.split).mean() ** 0.5
    assert errors.to_dict() == pytest.approx({one["split"]: one["rmse"] for one in api.get(address).json()["scores"]})

    page = admin_client.get(panels.page_of(model)).text
    plots = [json.loads(one)["data"] for one in re.findall(r'class="eu-figure".*?json">(.*?)</script>', page)]
    for (_, upper, _, points), validation in zip(plots[:3], model.report.validations, strict=True):
        assert (upper["y"][0] - upper["x"][0], len(points["x"])) == (pytest.approx(3 * validation.rmse), validation.n)
    typed = {"reactions": f"{new}\nCCO", "solvent": "DMSO", "temperature_K": 298}
    assert "New transformation" in admin_client.post(f"/admin/modelling/trainedmodel/{model.id}/predict/", typed).text
    assert "Transformations" in admin_client.get(panels.page_of(model.dataset)).text
    assert "Select candidates" not in admin_client.get(panels.page_of(sn2)).text
    form = admin_client.get(f"/admin/experiments/assay/{sn2.id}/train/").text
    assert 'value="tutorial"' in form and 'value="paper"' not in form

    (rival,) = manage("train", "--assay", "SN2", "--recipe", "tutorial")
    assert (rival["current"], api.post(f"{address}compare/", {}).json()["rmse_gap"] < 0) == ("false", True)
    assert "Result by result" in admin_client.post(f"/admin/modelling/trainedmodel/{model.id}/compare/").text


def test_what_the_rows_or_the_kind_do_not_allow_is_said(load, ze41, manage, api):
    header, *lines = simulated_rates().splitlines()
    load("\n".join([header, *(line for line in lines if "DMSO" in line)]))
    dataset = freezing.freeze(assay=Assay.objects.get(name="SN2"))
    assert [one["split"] for one in manage("evaluate", "--assay", "SN2")] == ["random", "transformation"]
    (stored,) = api.get(f"/api/v1/datasets/{dataset.id}/evaluations/").json()
    assert "measured in two solvents" in stored["validation"]["notes"][0]
    assert api.post(f"/api/v1/datasets/{dataset.id}/evaluate/", {"recipe": "paper"}).status_code == 400
    for command, cause in {
        "evaluate --assay SN2 --split solvent": "measured in two solvents",
        "evaluate --assay SN2 --split scaffold": "assay of reactions",
        "train --assay SN2 --recipe paper": "one of best, tutorial",
        "train --assay ZE41 --recipe tutorial": "assay of compounds",
        "select_features --assay SN2": "compounds",
        "reproduce reactions": "FILE --value COLUMN",
    }.items():
        with pytest.raises(Refusal, match=cause):
            manage(*command.split())
    assert freezing.freeze(assay=dataset.assay) == dataset
    Solvent.objects.filter(name="dimethyl sulfoxide").update(sa=0.5)
    assert freezing.freeze(assay=dataset.assay) != dataset
