import random

import pytest
from rdkit.Chem import rdChemReactions

from core.errors import Refusal
from experiments.models import Assay, ReactionResult
from harness.reactions import DIELS_ALDER, EXAMPLES, PYRAZOLE, PYRIDONE, SN2, SNAR, renumbered
from registry.chemistry.reactions.reading import analyse
from registry.models import Compound, Reaction, Solvent
from registry.services import reaction_search, reactions
from tests import cases


def rxn(smiles, v3000=False):
    return rdChemReactions.ReactionToRxnBlock(rdChemReactions.ReactionFromSmiles(smiles), forceV3000=v3000)


def record(smiles, fields, v3000=False):
    return f"$RFMT\n{rxn(smiles, v3000)}" + "".join(f"$DTYPE {name}\n$DATUM {text}\n" for name, text in fields.items())


def stored():
    return list(ReactionResult.objects.values_list("solvent__name", "fraction", "temperature_K", "value"))


def test_rdf_in_the_tutorials_layout_loads_its_good_rows(load):
    fields = {"temperature": "298.15", "logK": "-4.19", "additive.1": "water", "amount.1": "1.0"}
    mixed = fields | {"additive.1": "ethanol", "amount.1": "0.4", "additive.2": "water", "amount.2": "0.6"}
    records = [
        record(SN2, fields),
        record(PYRIDONE, mixed, v3000=True),
        record(SNAR, mixed | {"additive.1": "water", "additive.2": "MeOH"}),
        record("CCBr.[OH-]>>CCO.[Br-]", fields),
        record(SNAR, fields | {"additive.1": "ouzo"}),
        record(SNAR, fields | {"logK": ""}),
        record(PYRAZOLE, fields),
        record(SNAR, fields)[:300],
    ]
    text = "$RDFILE 1\n$DATM 01/02/27 10:00\n" + "".join(records)
    outcomes = load(text.replace("\n", "\r\n"), name="rates.rdf")
    assert [one["status"] for one in outcomes] == ["new"] * 3 + ["rejected"] * 5
    for outcome, cause in zip(
        outcomes[3:], ["not atom-mapped", "'ouzo' is unknown", "no logK", "which nitrogen", "holds 0"], strict=True
    ):
        assert cause in outcome["message"]
    assert stored() == [("water", 1, 298.15, -4.19), ("ethanol", 0.4, 298.15, -4.19), ("methanol", 0.6, 298.15, -4.19)]
    assert [one.key.hex for one in Reaction.objects.all()] == [analyse(one).key for one in (SN2, PYRIDONE, SNAR)]
    assert (Compound.objects.count(), Assay.objects.get().quantity) == (0, "logK")


def test_renumbered_file_and_export_add_nothing(load, manage, file):
    def table(texts):
        return "\n".join(["reaction,solvent,T (K),logk", *(f"{text},60% aq. dioxane,298,1.5" for text in texts)])

    assert "by volume" in load(table(EXAMPLES))[0]["message"]
    again = load(table(renumbered(smiles, random.Random(0)) for smiles in EXAMPLES))
    exported = manage("export_results", "--assay", "SN2")
    lines = [",".join(f'"{cell}"' for cell in row) for row in (exported[0], *(one.values() for one in exported))]
    assert {one["status"] for one in again + load("\n".join(lines), value="value")} == {"existing"}
    assert Reaction.objects.count() == ReactionResult.objects.count() == len(EXAMPLES)


def test_temperatures_and_fractions_keep_their_units(load):
    def read(headings, *rows):
        ReactionResult.objects.all().delete()
        lines = [f"{SN2};{at};{row}" for at, row in enumerate(rows)]
        outcomes = load("\n".join([f"reaction;logk;{headings}", *lines]))
        return [one[1:3] for one in stored()], " ".join(one["message"] for one in outcomes)

    assert read("solvent;Temp. (°C)", "MeOH;25", "MeOH;-78,5", "MeOH;300 K")[0] == [(1, 298.15), (1, 194.65), (1, 300)]
    values, said = read("solvent;temperature", "MeOH;25", "MeOH;298", "MeOH;195", "MeOH;195 K", "MeOH;")
    assert values == [(1, 298.15), (1, 298), (1, 195)]
    assert all(cause in said for cause in ("taken to be in °C", "in K or in °C", "no temperature"))
    assert "from 150 to 700 K" in read("solvent;temperature_K", "MeOH;25")[1]
    assert read("solvent;T;mole fraction", "dioxane;298;0,6")[0] == [(0.6, 298)]
    for heading, cell in (("volume fraction", "0,6"), ("Fraction (v/v)", "60 %"), ("vol %", "60")):
        assert read(f"solvent;T;{heading}", f"dioxane;298;{cell}")[0] == [(pytest.approx(0.2412, abs=1e-4), 298)]


def test_rxn_files_register_without_values(load, manage, file):
    outcomes = manage("import_reactions", file(rxn(SN2) + rxn(SNAR, v3000=True) + rxn(SN2), "three.rxn"))
    assert [one["status"] for one in outcomes] == ["new", "new", "existing"]
    with pytest.raises(Refusal, match="no column of values headed 'logk'"):
        load(rxn(SN2), name="one.rxn")
    assert not Assay.objects.exists()
    load(f"reaction,logk\n{SN2},1", "--solvent", "MeCN", "--temperature-k", "300")
    assert stored() == [("acetonitrile", 1, 300, 1)]


def test_users_add_synonyms_and_solvents(load, manage, api):
    text = f"reaction,solvent,temperature_K,logk\n{SN2},TMS,298,1\n{SN2},NMP,298,2\n{SN2},50% NMP,298,3"
    assert {one["status"] for one in load(text)} == {"rejected"}
    manage("add_solvent_synonym", "sulfolane", "TMS")
    like = api.get("/api/v1/solvents/", {"name": "acetone"}).json()["results"][0]
    assert "already a name of acetone" in api.post("/api/v1/solvents/", like | {"name": "NMP"}).json()["detail"]
    assert api.post("/api/v1/solvents/", like | {"name": "NMP", "synonyms": [], "density": None}).status_code == 201
    outcomes = load(text)
    assert [one["status"] for one in outcomes] == ["new", "new", "rejected"]
    assert "needs the density" in outcomes[2]["message"]
    assert api.delete(f"/api/v1/solvents/{Solvent.objects.get(name='water').id}/").status_code == 400


@pytest.mark.parametrize(
    ("query", "mode", "expected"),
    [
        ("c1ccncc1", "any", [PYRIDONE]),
        ("diels", "any", [DIELS_ALDER]),
        (">>C1CC=CCC1", "substructure", [DIELS_ALDER]),
        ("C1CC=CCC1>>", "substructure", []),
        ("[Br-]", "substructure", [SN2]),
        ("[c:1]Cl>>[c:1][NX3;!+]", "smarts", [SNAR]),
        ("[c:1]Cl>>[c:1]N", "any", [SNAR]),
        ("cCl>>c[N+]", "smarts", [SNAR]),
        ("[c:1]Cl>>[c:1][N+]", "smarts", []),
        ("[C:1]Br>>[C:1]O", "substructure", [SN2]),
        (renumbered(SNAR, random.Random(1)), "exact", [SNAR]),
    ],
)
def test_search(db, query, mode, expected):
    ids = {
        one: reactions.register(smiles=one, name="Diels–Alder" * (one == DIELS_ALDER)).reaction.id for one in EXAMPLES
    }
    assert [hit.id for hit in reaction_search.page({"q": query, "mode": mode})] == [ids[one] for one in expected]


def test_rest_registers_pages_and_reports(sn2, api):
    known = api.post("/api/v1/reactions/", {"smiles": SN2})
    assert (known.status_code, api.post("/api/v1/reactions/", {"smiles": SNAR}).status_code) == (200, 201)
    answer, hits = {"next": f"/api/v1/reactions/?mode=similar&limit=4&q={known.json()['code']}"}, []
    while answer["next"]:
        answer = api.get(answer["next"]).json()
        hits += [(hit["id"], hit["similarity"]) for hit in answer["results"]]
    assert (len(set(hits)), len(hits), hits[0]) == (19, 19, (known.json()["id"], 1))
    given = {"assay": sn2.id, "reaction": PYRIDONE, "solvent": "50 mol% DMSO", "temperature_K": 300, "value": 1}
    made = api.post("/api/v1/reaction-results/", given).json()
    assert (made["solvent"], made["fraction"]) == ("dimethyl sulfoxide", 0.5)
    changed = api.patch(f"/api/v1/reaction-results/{made['id']}/", {"value": 2}).json()
    assert changed == made | {"value": 2}
    assert api.post("/api/v1/reaction-results/", given | {"temperature_K": 25}).status_code == 400


def test_each_kind_of_assay_refuses_the_others_records(sn2, ze41, manage, file, api):
    runs = manage("import_runs", cases.FOLDER / "runs.csv", "--assay", "SN2", fails=True)
    assert "SN2 is an assay of reactions" in runs[0]["message"]
    assert (
        "assay of reactions"
        in manage("import_results", file("smiles,ie\nCCO,1"), "--assay", "SN2", fails=True)[0]["message"]
    )
    with pytest.raises(Refusal, match="ZE41 is an assay of compounds"):
        manage("import_reactions", file("reaction,logk\n"), "--assay", "ZE41", "--value", "logk")
    assert api.post("/api/v1/experiments/", {"assay": sn2.id}).status_code == 400
    assert api.patch(f"/api/v1/assays/{ze41.id}/", {"kind": "reactions"}).status_code == 400
    assert api.patch(f"/api/v1/assays/{sn2.id}/", {"protocol": ze41.protocol_id}).status_code == 400
    made = api.post("/api/v1/assays/", {"name": "E2", "kind": "reactions"}).json()
    assert (made["quantity"], made["protocol"]) == ("log k", None)


def test_protocol_can_be_created_beside_an_assay_that_has_none(api):
    assert api.post("/api/v1/assays/", {"name": "Rates", "kind": "reactions"}).status_code == 201
    assert api.post("/api/v1/protocols/", {"name": "Brine"}).status_code == 201
