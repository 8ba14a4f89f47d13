"""From a catalogue to an order. Its prices and hazards are simulated."""

import pytest

from core import jobs
from core.errors import Refusal
from core.models import Job
from modelling.models import BlindTest, Ranking
from modelling.services.blind_tests import ordering
from registry.chemistry.hazards import Hazards
from registry.services import prices

CATALOGUE = """smiles,cas,Price (EUR),Pack size,H-codes
OCCCO,504-63-2,2,100 mg,
OCCCO,504-63-2,30,5 g,
OC(=O)CCCC(=O)O,110-94-1,40,25 g,H315 H319
CCCN,107-10-8,9,1 kg,h225; h311
[Na+].CCC(=O)[O-],137-40-6,500,10 g,n/a
CCC(=O)O,79-09-4,20,100 g,
CC(O)C(=O)O,,on request,,
OC(=O)CF,144-49-0,5,25 g,H300+H400
Oc1c(cc(cc1[N+](=O)[O-])[N+](=O)[O-])[N+](=O)[O-],88-89-1,5,25 g,H201
OC(=O)CN=[N+]=[N-],,5,25 g,"""


@pytest.fixture
def choose(manage, ze41, file, train):
    manage("import_compounds", file(CATALOGUE), "--catalogue", "Supplier")
    train()
    asked = ("select_candidates", "--assay", "ZE41", "--catalogue", "Supplier", "--seed", 0)
    return lambda *options: {row["name"] or row["smiles"]: row for row in manage(*asked, *options)}


def order_list():
    return {
        line[1]: dict(zip(ordering.HEADER, line, strict=True))
        for line in ordering.order_list(BlindTest.objects.first())
    }


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        ({"GHS hazard statements": "H300 + H310+330, EUH066"}, "EUH066 H300 H310 H330 (fatal)"),
        ({"H-Sätze": "H301-H311-H331"}, "H301 H311 H331"),
        ({"hazards": "Fatal if swallowed"}, "Fatal if swallowed (fatal)"),
        ({"hazards": "non-explosive"}, "non-explosive"),
        ({"hazards": "N/A", "product code": "H300"}, "no data"),
    ],
)
def test_hazards_are_read_as_suppliers_write_them(columns, shown):
    assert str(Hazards.of([columns])) == shown


@pytest.mark.parametrize(
    ("columns", "cost"),
    [
        ({"price": "€ 12", "pack": "2 g"}, 36),
        ({"price": "12", "pack_size_g": "0.1"}, 708),
        ({"Preis": "12,50", "Menge": "500", "Einheit": "mg"}, 150),
        ({"price 1 g": "10", "price 25 g": "45"}, 45),
        ({"price (EUR/g)": "2"}, 11.7),
        ({"price": "$30 / 5 g"}, 60),
        ({"price": "30", "size": "4 x 1 g"}, 60),
        ({"price": "30", "size": "100 mL"}, None),
    ],
)
def test_cost_is_that_of_whole_packs_for_the_grams_needed(columns, cost):
    assert min((pack.cost(5.85) for pack in prices.packs(columns)), default=None) == pytest.approx(cost)


def test_explosive_and_fatal_compounds_stay_out_unless_asked_for_and_hazards_show(choose, admin_client):
    picks = choose("--save")
    assert len(picks) == 5 and picks["Glutaric acid"]["hazards"] == "H315 H319"
    test = BlindTest.objects.get()
    assert "1 marked as explosive; 1 marked as fatal; 1 explosive by their structure" in test.notes
    diol = order_list()["1,3-Propanediol"]
    assert (diol["needed_g"], diol["order"], diol["cost"], diol["hazards"]) == (5.71, "2 × 5 g", 60, "no data")
    (experiment,) = ordering.set_up_experiments(test=test)
    assert "H315 H319" in admin_client.get(f"/admin/experiments/experiment/{experiment.id}/bench-sheet/").text
    assert {row["hazards"] for row in choose("--avoid-hazards", "H400").values()} == {
        *("H201 (explosive by its structure)", "no data (explosive by its structure)")
    }
    with pytest.raises(Refusal, match="'toxic' is no hazard"):
        choose("--avoid-hazards", "toxic")


def test_budget_holds_and_a_bottle_on_the_shelf_costs_nothing(choose, api):
    api.post("/api/v1/compounds/", {"smiles": "CC(O)C(=O)O", "lot": "A1"})
    choose("--budget", 70, "--count", 4, "--reserve", 0, "--save")
    lines = order_list().values()
    assert len(lines) == 4 and sum(line["cost"] for line in lines) <= 70
    assert [line["lot"] for line in lines if line["order"] == "on the shelf"] == ["A1"]


def test_candidate_picked_by_its_cas_number_keeps_that_batch(choose, ze41, api):
    jobs.run(api.post("/api/v1/blind-tests/by-hand/", {"assay": ze41.id, "compounds": ["137-40-6"]}).json()["id"])
    assert [(line["cas"], line["form"]) for line in order_list().values()] == [("137-40-6", "Na")]


def test_ranking_sorts_filters_downloads_and_seals_what_it_shows(choose, manage, admin_client, api):
    rows = manage("rank_catalogue", "--assay", "ZE41", "--catalogue", "Supplier")
    values = [float(row["prediction"]) for row in rows]
    assert len(rows) == 8 and values == sorted(values, reverse=True) and {"Pack size", "H-codes"} < rows[0].keys()
    ranking = Ranking.objects.get()
    page = f"/admin/modelling/ranking/{ranking.id}/"
    assert "5 of 8" in admin_client.get(page + "change/", {"not_dangerous": "on", "sort": "-Price (EUR)"}).text
    assert "no column" in admin_client.get(page + "change/", {"sort": "x"}).text
    by_price = api.get(f"/api/v1/rankings/{ranking.id}/csv/", {"sort": "-Price (EUR)"}).getvalue().decode()
    assert "Glutaric acid" in by_price.splitlines()[1]
    picked = ranking.rows.get(compound__name="Glutaric acid")
    admin_client.post(page + "pick/", {"picked": [picked.id]})
    jobs.run(Job.objects.latest("id").id)
    assert BlindTest.objects.get().candidates.get().prediction.value == pytest.approx(picked.prediction)
