import pytest

from core.errors import Refusal
from registry.chemistry import dictionary
from registry.models import Batch, Compound
from registry.services import lookup


def test_names_are_written_as_chemists_write_them():
    numbers = ("56-41-7", "69-72-7", "99-96-7", "68-12-2", "495-18-1")
    assert [dictionary.by_identifier(number).name for number in numbers] == [
        *("L-Alanine", "Salicylic acid", "4-Hydroxybenzoic acid", "N,N-Dimethylformamide", "N-Hydroxybenzamide")
    ]


def test_file_of_names_and_numbers_gets_structures_that_say_where_they_are_from(manage, file, register):
    known = register("OCCO", name="Our glycol")
    rows = [
        *("Sodium salicylate,", ",110-17-8", "Our glycol,", "Glycine,69-72-7", "Polyethylene glycol,", "Zzyzx,"),
        "ethylene  GLYCOL,107-21-1",
    ]
    salt, by_number, own, slip, polymer, unknown, again = manage(
        "import_compounds", file("\n".join(["name,cas", *rows]))
    )
    assert [one["status"] for one in (salt, by_number, own, again)] == ["new", "new", "existing", "existing"]
    assert own["compound"] == again["compound"] == known.code
    assert "Check the structure" in salt["message"] and "give the structure" in slip["message"]
    assert {one["status"] for one in (slip, polymer, unknown)} == {"rejected"}
    bottle = lookup.batch("Sodium salicylate")
    assert (bottle.form, "PubChem CID" in bottle.extra["structure from"]) == ("Na", True)
    assert lookup.compound("110-17-8").name == "Fumaric acid"


def test_registered_compound_is_found_by_a_name_or_number_that_only_the_dictionary_has(register, manage):
    acid = register("OC(=O)c1ccccc1O")
    assert lookup.compound("69-72-7") == lookup.compound("2-Hydroxybenzoic acid") == acid
    assert lookup.solute("sodium salicylate") == (acid, "Na")
    assert [hit["compound"] for hit in manage("search", "69-72-7")] == [acid.code]
    with pytest.raises(Refusal, match="The dictionary has it as"):
        lookup.compound("Glycine")


def test_catalogue_gets_names_which_give_way_to_a_persons(manage, file, api):
    manage("import_compounds", file("smiles\nNCC(=O)O\nOC(=O)c1ccccc1O"), "--catalogue", "List")
    assert list(Compound.objects.order_by("id").values_list("name", flat=True)) == ["Glycine", "Salicylic acid"]
    assert api.post("/api/v1/compounds/", {"smiles": "NCC(=O)O", "name": "Gly"}).json()["name"] == "Gly"
    answer = api.post("/api/v1/compounds/", {"cas": "77-92-9"})
    assert (answer.status_code, answer.json()["name"], "dictionary" in answer.json()["remark"]) == (
        201,
        "Citric acid",
        True,
    )


def test_page_shows_the_dictionarys_structure_before_it_registers(admin_client):
    address = "/admin/registry/compound/add/"
    page = admin_client.post(address, {"name": "Oxalic acid", "lot": "7"}, follow=True)
    assert "Is this what is in the bottle?" in page.text and not Compound.objects.exists()
    shown = page.context["form"].initial
    admin_client.post(address, shown | {"name": "Malonic acid"})
    assert not Compound.objects.exists()
    admin_client.post(address, shown)
    assert (Batch.objects.get().lot, Compound.objects.get().formula) == ("7", "C2H2O4")
