"""What all endpoints share: paging, filters, bulk writes and refusals."""

import pytest
from django.contrib.auth.models import Permission

from core.api import bulk
from eudio.urls import router
from experiments.models import Result, Run
from experiments.services.evaluation import results_changed
from registry.models import Catalogue, Compound


def walk(api, address, between=lambda page: None):
    found = []
    while address:
        page = api.get(address).json()
        found += page["results"]
        between(page["results"])
        address = page["next"]
    return found


def test_paging_skips_and_repeats_nothing_while_rows_come_and_go(api):
    names = [f"CatalogueColumns {letter}" for letter in "gfedcba"]
    ids = [Catalogue.objects.create(name=name).id for name in names]

    def meddle(page):
        Catalogue.objects.filter(id=page[-1]["id"]).delete()
        Catalogue.objects.filter(id=ids[-1]).update(name="A first in the alphabet")
        Catalogue.objects.create(name=f"A newcomer {page[-1]['id']}")

    seen = [row["id"] for row in walk(api, "/api/v1/catalogues/?limit=2", meddle)]
    assert seen[:7] == ids and len(seen) == len(set(seen))


@pytest.mark.parametrize(
    "query", ["", "mode=smarts&q=[OX2H]", "mode=substructure&q=CC", "mode=similar&q=CCCCCO", "q=alcohol"]
)
def test_paging_a_search_is_stable_too(api, register, query):
    for length in range(2, 14):
        register("C" * length + "O", "an alcohol" + "!" * (length % 3) + " x" * (length % 2))
        register("N" + "O" * length)
    address = f"/api/v1/compounds/?{query}"
    whole = [row["id"] for row in api.get(address).json()["results"]]
    newcomers = iter(["CCCCC(C)O", "CCCCCCO.CCCCCO", "OCCCCCO"])

    def meddle(page):
        if smiles := next(newcomers, None):
            register(smiles, "alcohol")
            Compound.objects.filter(id=page[-1]["id"]).delete()

    seen = [row["id"] for row in walk(api, f"{address}&limit=1", meddle)]
    assert len(whole) >= 12 and len(seen) == len(set(seen))
    assert [one for one in seen if one in whole] == whole


def test_lists_are_filtered_by_the_columns_that_they_show(api, ze41):
    found = walk(api, "/api/v1/results/?assay__name=ZE41&value__gte=50&value__lte=80&sd__isnull=true&limit=3")
    expected = [result.id for result in ze41.results.all() if 50 <= result.value <= 80]
    assert [row["id"] for row in found] == expected and len(expected) > 3
    assert len(api.get("/api/v1/results/csv/?value__gte=50&value__lte=80").getvalue().splitlines()) == len(expected) + 1
    assert [row["name"] for row in walk(api, "/api/v1/assays/?name__icontains=ze")] == ["ZE41"]


def test_every_list_has_filters_and_refuses_a_misspelt_one(api):
    for prefix in (prefix for prefix, view, _ in router.registry if hasattr(view, "list")):
        refused = api.get(f"/api/v1/{prefix}/?asay=ZE41")
        assert refused.status_code == 400, prefix
        assert refused.json()["detail"].count(",") >= 2, prefix
    for query in ("asay=ZE41", "assay=", "n=1&n=2", "n=1.5", "signed_off=yes"):
        assert api.get(f"/api/v1/results/csv/?{query}").status_code == 400, query


def test_bulk_write_stores_all_rows_or_names_each_bad_one(api, ze41):
    compounds = api.post("/api/v1/compounds/", [{"smiles": "CCCO"}, {"smiles": "OCCC", "name": "Propanol"}]).json()
    assert [(row["id"], row["name"]) for row in compounds] == [(compounds[0]["id"], "Propanol")] * 2
    good = {"assay": ze41.id, "compound": compounds[0]["id"], "value": 10, "source": "simulated"}
    mine = Result.objects.filter(source="simulated")

    refused = api.post("/api/v1/results/", [good, good | {"value": "much"}, good, good | {"n": 0}, 5])
    assert refused.status_code == 400 and not mine.exists()
    faults = {fault["row"]: str(fault["errors"]) for fault in refused.json()["rows"]}
    assert list(faults) == [2, 4, 5] and "number" in faults[2] and "replicates" in faults[4]

    made = api.post("/api/v1/results/", [good, good | {"value": 20}])
    first, second = (row["id"] for row in made.json())
    assert made.status_code == 201 and [row.value for row in mine.all()] == [10, 20]

    refused = api.patch("/api/v1/results/", [{"id": first, "value": 1}, {"id": 10**9, "value": 2}, {"value": 3}])
    assert [fault["row"] for fault in refused.json()["rows"]] == [2, 3]
    assert api.patch("/api/v1/results/", [{"id": second, "value": 2}]).status_code == 200
    assert [row.value for row in mine.all()] == [10, 2]

    for query in ("", f"?ids={first},x", f"?ids={first}&value=3"):
        assert api.delete(f"/api/v1/results/{query}").status_code == 400
    assert mine.count() == 2
    assert api.delete(f"/api/v1/results/?ids={first},{second}").status_code == 204 and mine.count() == 0


def test_compounds_registered_in_bulk_each_get_their_own_batch_and_twins(api):
    rows = [{"smiles": "C[C@H](N)C(=O)O"}, {"smiles": "C[C@@H](N)C(=O)O"}, {"smiles": "C[C@H](N)C(=O)O.Cl"}]
    refused = api.post("/api/v1/compounds/", [*rows, {"smiles": "C("}, None, {"smiles": "C", "cas": "1-1-1"}])
    assert [fault["row"] for fault in refused.json()["rows"]] == [4, 5, 6] and not Compound.objects.exists()
    first, mirrored, salt = api.post("/api/v1/compounds/", rows).json()
    assert first["id"] == salt["id"] and first["batch"] != salt["batch"]
    assert (first["same_skeleton"], mirrored["same_skeleton"]) == ([mirrored["code"]], [first["code"]])
    assert api.post("/api/v1/compounds/", []).json() == []


def test_bulk_write_announces_each_assays_change_once_all_rows_are_in(api, ze41, monkeypatch):
    heard = []
    monkeypatch.setattr(results_changed, "receivers", [])
    results_changed.handled_by(lambda assay: heard.append(assay.results.count()))
    row = {"assay": ze41.id, "compound": Compound.objects.first().id, "value": 1, "source": "simulated"}
    for body in ([row, {}], [row] * 3, row):
        api.post("/api/v1/results/", body)
    assert heard == [78, 79]


def test_bulk_answer_shows_the_rows_as_they_stand_at_the_end(api, ze41):
    experiment = api.post("/api/v1/experiments/", {"assay": ze41.id, "name": "Simulated"}).json()["id"]
    flasks = [("A", "Glycine", 25), ("B", "reference", 100)]
    rows = [{"experiment": experiment, "flask": one, "compound": what, "volume_ml": ml} for one, what, ml in flasks]
    assert api.post("/api/v1/runs/", [rows[0], rows[0]]).json()["rows"][0]["row"] == 2 and not Run.objects.exists()
    assert api.post("/api/v1/runs/", rows).json()[0]["ie"] == pytest.approx(75)


def test_bulk_writes_need_the_same_rights_as_single_ones(person):
    client, shelf = person(), Catalogue.objects.create(name="Shelf")
    client.user.user_permissions.add(Permission.objects.get(codename="add_catalogue"))
    assert client.post("/api/v1/catalogues/", [{"name": "New"}], format="json").status_code == 201
    assert client.patch("/api/v1/catalogues/", [{"id": shelf.id, "name": "X"}], format="json").status_code == 403
    assert client.delete(f"/api/v1/catalogues/?ids={shelf.id}").status_code == 403


def test_input_past_a_limit_is_refused_plainly(api):
    def send(body):
        answer = api.post("/api/v1/catalogues/", body, content_type="application/json")
        return answer.status_code, answer.json()["detail"]

    assert send(f"[{'{},' * bulk.MOST_ROWS}{{}}]") == (
        400,
        "A request may hold 1,000 rows, not 1,001: split it, or import a file.",
    )
    assert send("[" * 100_000) == (400, "The JSON is nested too deeply.")
    assert send(" " * 26 * 10**6) == (413, "A request may hold 25 MB: split it, or import a file.")


def test_table_is_given_to_a_client_that_asks_for_csv(api, ze41):
    assert api.get("/api/v1/results/csv/", headers={"Accept": "text/csv"}).getvalue().startswith(b"compound,")
