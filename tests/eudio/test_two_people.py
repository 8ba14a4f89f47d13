"""Two people in Chromium, on one experiment and on one compound. The volumes are simulated."""

import pytest
from playwright.sync_api import expect

from experiments.models import Experiment, Run
from experiments.services import assays, grid
from harness.reactions import PYRAZOLE, SN2
from registry.chemistry import substances
from registry.chemistry.reactions import reading


@pytest.fixture
def colleague(site, page, person):
    other = page.context.browser.new_page(viewport=page.viewport_size)
    session = person("Technician", name="colleague").cookies["sessionid"].value
    other.context.add_cookies([{"name": "sessionid", "value": session, "url": site}])
    return other


def click(page, name):
    page.get_by_role("link", name=name, exact=True).or_(page.get_by_role("button", name=name, exact=True)).click()


def paste(page, label, text):
    page.get_by_label(label, exact=True).evaluate(
        """(input, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
        }""",
        text,
    )


def test_two_people_on_one_experiment(site, page, colleague, register):
    register("NCC(=O)O", "Glycine", lot="7")
    experiment = Experiment(assay=assays.by_name("Simulated"))
    grid.save(
        experiment,
        [grid.Line({"flask": "R", "compound": "reference"}), grid.Line({"flask": "A", "compound": "Glycine"})],
    )
    for one in (page, colleague):
        one.goto(f"{site}/admin/experiments/experiment/{experiment.id}/change/")
        click(one, "Edit")
    expect(page.locator("#grid")).to_contain_text("Glycine (lot 7)")

    paste(page, "H₂ (mL), row 1", "Flask\tConc. (mM)\tVolume (L)\r\nA\t10\t0,06\r\nR\t\t0,1\r\n")
    expect(page.get_by_label("Conc. (M), row 2")).to_have_value("0.01")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.locator("tr", has_text="60 mL at 20 h")).to_contain_text("40.0")

    colleague.get_by_label("H₂ (mL), row 2").fill("65")
    colleague.get_by_label("pH after, row 1").fill("10,4")
    click(colleague, "Save")
    expect(colleague.get_by_role("alert").first).to_contain_text("Row 2: while you were editing, somebody changed")
    expect(colleague.get_by_label("H₂ (mL), row 2")).to_have_value("65")
    expect(colleague.get_by_label("Conc. (M), row 2")).to_have_value("0.01")

    click(page, "Sign off")
    page.get_by_role("button", name="Sign off").click()
    expect(page.get_by_text("Signed off by technician")).to_be_visible()
    click(colleague, "Save")
    expect(colleague.get_by_role("alert").first).to_contain_text("is signed off")

    click(page, "Reopen")
    page.get_by_label("Reason").fill("A colleague was still typing")
    page.get_by_role("button", name="Reopen").click()
    expect(page.get_by_text("Not signed off, so")).to_be_visible()
    click(colleague, "Save")
    expect(colleague.locator("tr", has_text="65 mL at 20 h")).to_contain_text("35.0")
    assert list(Run.objects.values_list("volumes_ml", "ph_after")) == [([100], 10.4), ([65], None)]


def test_two_people_on_one_compound(site, page, colleague, register):
    kept, other = register("CCO", "Ethanol"), register("CCCO", "Alcohol")
    page.goto(f"{site}/admin/registry/compound/{kept.id}/edit/")
    page.get_by_label("Name", exact=True).fill("Ethyl alcohol")
    page.get_by_label("Synonyms").fill("EtOH")

    colleague.goto(f"{site}/admin/registry/compound/{other.id}/change/")
    click(colleague, "Merge")
    colleague.get_by_label("Merge into").fill("Ethanol")
    colleague.get_by_role("button", name="Merge").click()
    expect(colleague.locator(".eu-structure")).to_have_count(2)
    click(colleague, "Merge these two")
    click(colleague, "Edit")
    colleague.get_by_label("Name", exact=True).fill("Spirit")
    click(colleague, "Save")
    expect(colleague.locator(".eu-title")).to_contain_text("Spirit")

    click(page, "Save")
    expect(page.get_by_role("alert").first).to_contain_text("somebody changed “Name” to “Spirit”")
    click(page, "Save")
    expect(page.locator(".eu-title")).to_contain_text("Ethyl alcohol")
    assert {one.name for one in kept.synonyms.all()} == {"Ethyl alcohol", "Spirit", "Ethanol", "EtOH", "Alcohol"}


@pytest.mark.parametrize(
    ("address", "field", "text"),
    [
        ("compound/add/", "#id_structure", "C[C@H](N)C(=O)O |&1:1|"),
        ("compound/add/", "#id_structure", "C[C@H](N)C(=O)O"),
        ("compound/add/", "#id_structure", "CC(N)C(=O)O"),
        ("compound/add/", "#id_structure", "O=C(O)/C=C\\C(=O)O"),
        ("compound/add/", "#id_structure", "CC=CC(=O)O"),
        ("compound/", "#id_q", "[H]Oc1ccccc1"),
        ("reaction/add/", "#id_smiles", SN2),
        ("reaction/add/", "#id_smiles", PYRAZOLE),
    ],
)
def test_structure_survives_the_editor(site, page, address, field, text):
    page.goto(f"{site}/admin/registry/{address}")
    page.locator(field).fill(text)
    click(page, "Draw")
    expect(page.locator("dialog canvas").last).to_be_visible()
    page.locator(field).evaluate("field => { field.value = '' }")
    page.get_by_role("button", name="Use this").click()
    expect(page.locator("dialog")).to_have_count(0)
    found = page.locator(field).input_value()
    if ">>" in text:
        assert reading.analyse(found).key == reading.analyse(text).key
    else:
        assert substances.analyse(found).parent.keys == substances.analyse(text).parent.keys
        assert ("[H]" in found) == ("[H]" in text)
