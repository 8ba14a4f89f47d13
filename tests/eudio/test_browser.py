"""The loop as a person walks it in Chromium. The measured volumes are simulated."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from harness.lab import wait_for

JOB_MS = 300_000


def look(page, name):
    """Saves a screenshot, if EUDIO_SCREENSHOTS names a folder."""
    if folder := os.environ.get("EUDIO_SCREENSHOTS"):
        page.wait_for_timeout(1500)
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def visit(page, section, row=None):
    page.locator("#nav-sidebar, nav").get_by_role("link", name=re.compile(rf"\b{section}$")).first.click()
    if row:
        page.locator("#result_list").get_by_role("link", name=row).first.click()


def operate(page, title, **fields):
    page.get_by_role("link", name=title).first.click()
    for label, text in fields.items():
        page.get_by_label(label).fill(text)
    page.get_by_role("button", name=title).click()


def panel(page, title):
    return page.locator("section.eu-panel", has=page.get_by_role("heading", name=title, exact=True))


def enter_experiment(page, lab, name, rows):
    page.goto(f"{lab.url}/admin/experiments/experiment/add/")
    page.locator("#id_assay").select_option(label="ZE41")
    page.locator("#id_name").fill(name)
    page.get_by_label("Flask, row 1", exact=True).evaluate(
        """(input, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
        }""",
        "".join(f"F{n}\t{compound}\t\t0,5\t{volume}\r\n" for n, (compound, volume) in enumerate(rows, 1)),
    )
    expect(page.get_by_label("Flask, row 1", exact=True)).to_have_value("F1")


def save(page):
    page.get_by_role("button", name="Save", exact=True).click()


def log_in(page, lab):
    page.goto(lab.url)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(lab.password)
    page.get_by_role("button", name="Log in").click()


def test_loop_in_chromium(lab, page, small_catalogue):
    lab.manage("load_study", "ze41")
    lab.start("--empty")
    log_in(page, lab)

    # 1. Draw and register a compound, import a catalogue, and search.
    page.goto(f"{lab.url}/admin/registry/compound/add/")
    page.get_by_label("Structure").fill("OC(=O)CC(O)=O")
    page.get_by_role("button", name="Draw").click()
    expect(page.locator("dialog canvas").last).to_be_visible()
    look(page, "editor")
    page.get_by_role("button", name="Use this structure").click()
    expect(page.locator("dialog")).to_have_count(0)
    page.get_by_label("Name", exact=True).fill("Malonic acid <b>")
    page.get_by_role("button", name="Register").click()
    expect(panel(page, "Identity")).to_contain_text("C3H4O4")
    expect(panel(page, "Close relatives")).to_contain_text("Itaconic acid")

    visit(page, "Compounds")
    page.get_by_role("link", name="Import compounds").first.click()
    page.locator("input[type=file]").set_input_files(small_catalogue)
    page.get_by_label("Catalogue").fill("Shelf")
    page.get_by_role("button", name="Import compounds").click()
    look(page, "preview")
    page.get_by_role("button", name="Load").click()
    expect(panel(page, "Import")).to_contain_text(re.compile(r"Rows: .*\d+ new"), timeout=JOB_MS)

    visit(page, "Compounds")
    page.locator("#id_q").fill("OC(=O)c1ccccc1O")
    page.locator("#id_mode").select_option("substructure")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#result_list")).to_contain_text("5-Aminosalicylic acid")
    expect(page.locator("#result_list")).not_to_contain_text("Glycine")
    page.wait_for_function("document.querySelector('#result_list img').naturalWidth > 0")
    look(page, "search")

    # 2. Paste an experiment with a slip in it, correct it, and sign it off.
    rows = [("reference", 98), ("reference", 102), ("EU-000076", 60), ("EU-000076", 26), ("Malonik", 64)]
    enter_experiment(page, lab, "Simulated 1", rows)
    save(page)
    expect(page.get_by_text("Row 5: No compound is known as 'Malonik'")).to_be_visible()
    look(page, "grid-error")
    page.get_by_label("Compound, row 5").fill("EU-000076")
    save(page)
    expect(panel(page, "Results")).to_contain_text("flask F4: It lies far from its replicates.")
    expect(panel(page, "Curves").locator("svg").first).to_be_visible()
    expect(panel(page, "Curves")).to_contain_text("Malonic acid <b>")
    look(page, "experiment")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("H₂ (mL), row 4").fill("62")
    save(page)
    expect(panel(page, "Results").locator("tbody tr")).to_contain_text(re.compile(r"38\.0\s*2\.0"))
    operate(page, "Sign off")
    expect(panel(page, "Experiment")).to_contain_text("Signed off by admin")
    expect(page.get_by_role("link", name="Edit")).to_have_count(0)
    page.get_by_role("link", name="History").click()
    expect(page.locator("tr", has_text="volumes (mL)")).to_contain_text(re.compile(r"admin.*F4.*26.*62", re.DOTALL))

    # 3. Freeze, select and train.
    visit(page, "Assays", "ZE41")
    operate(page, "Freeze a dataset")
    expect(panel(page, "Dataset")).to_contain_text("76")
    operate(page, "Select features", Pool="2d", Seeds="2")
    expect(panel(page, "Feature set")).to_contain_text("of 20 runs", timeout=JOB_MS)
    look(page, "feature-set")
    visit(page, "Datasets", "ZE41 dataset v1")
    operate(page, "Train a model")
    look(page, "job")
    expect(panel(page, "History of the current model")).to_contain_text("first model", timeout=JOB_MS)
    expect(panel(page, "Validation: New compounds like those measured")).to_contain_text("Shuffled results")
    expect(panel(page, "Predictions by row").locator("path.box")).to_have_count(76)
    expect(panel(page, "Outliers").locator("img")).to_have_count(6)
    look(page, "model")
    operate(page, "Predict", Compounds="CCC(N)C(=O)O\nFC(F)(F)Br\nC(", Concentration="0.04")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("Inside.*similarity.*buffers", re.DOTALL))
    look(page, "predictions")

    # 4. ExChem.
    visit(page, "Assays", "ZE41")
    look(page, "assay")
    operate(page, "Select candidates", Count="3")
    expect(panel(page, "Candidates").locator("tbody tr")).to_have_count(3, timeout=JOB_MS)
    visit(page, "Assays", "ZE41")
    page.get_by_role("link", name="Draw the landscape").click()
    page.get_by_label("Catalogue").select_option(index=1)
    page.get_by_role("button", name="Draw the landscape").click()
    tested = page.locator(".scatterlayer .trace").nth(1).locator(".point")
    expect(tested).to_have_count(76, timeout=JOB_MS)
    tested.first.hover(force=True)
    expect(page.locator(".eu-card")).to_contain_text("IE")
    assert not page.locator(".modebar [data-title*=Share]").count()
    tested.first.click(force=True)
    page.get_by_label("Pick for").select_option(label="ZE41 blind test 1 (model v1)")
    expect(page.locator(".eu-nearest")).to_have_attribute("aria-busy", "false")
    expect(page.locator(".eu-nearest")).to_contain_text("Predicted by ZE41 model v1 at 0.05 M")
    page.get_by_role("button", name="Pick").first.click()
    look(page, "landscape")
    page.get_by_role("button", name="Seal 1").click()
    expect(panel(page, "Candidates").locator("tbody tr")).to_have_count(4, timeout=JOB_MS)
    codes = [text[:9] for text in panel(page, "Candidates").locator("td:nth-child(2)").all_inner_texts()]

    # 5. Measure, see the score, and the retraining that it starts.
    enter_experiment(page, lab, "Simulated 2", [("reference", 100), *zip(codes, (40, 80, 150, 210), strict=True)])
    save(page)
    operate(page, "Sign off")
    visit(page, "Blind tests", "ZE41 blind test 1")
    expect(panel(page, "Blind test")).to_contain_text("4 of 4 candidates have a result")
    expect(panel(page, "Score")).to_contain_text("RMSE")
    look(page, "blind-test")
    wait_for(lambda: len(lab.api("models/")["results"]) == 2)
    visit(page, "Models", "ZE41 model v2")
    expect(panel(page, "Record")).to_contain_text("ZE41 dataset v2")
    operate(page, "Compare")
    expect(panel(page, "Result by result")).to_contain_text("Over the 76 results")
    look(page, "comparison")

    # 6. Set the schedule, and roll back.
    visit(page, "Schedules", "ZE41")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Notify").fill("lab@example.org")
    save(page)
    expect(panel(page, "Latest checks")).to_contain_text("until EMAIL_HOST is set")
    look(page, "schedule")
    visit(page, "Assays", "ZE41")
    look(page, "assay-retrained")
    page.get_by_role("button", name="Roll back to v1").click()
    expect(panel(page, "History of the current model")).to_contain_text("v2 was rolled back")
    visit(page, "Home")
    expect(panel(page, "Current models")).to_contain_text("ZE41 model v1")
    look(page, "home")


def test_day_with_a_mixture_in_chromium(lab, page, file):
    bottles = "smiles,name\nOC(=O)c1ccccc1O,Salicylic acid\n[Na+].[O-][N+](=O)[O-],Sodium nitrate"
    lab.manage("import_compounds", file(bottles))
    lab.manage("add_assay", "ZE41", "--metal", "Mg")
    lab.start("--empty")
    log_in(page, lab)
    page.goto(f"{lab.url}/admin/registry/compound/add/")
    page.get_by_label("A polymer, extract or product").check()
    page.get_by_label("Name", exact=True).fill("Chitosan")
    page.get_by_role("button", name="Register").click()

    solutions = ["reference", "Salicylic acid", "Sodium nitrate", "salicylic acid + sodium nitrate", "Chitosan"]
    enter_experiment(page, lab, "Simulated mixture", [(solution, "") for solution in solutions])
    for row, amount in enumerate(["0.05", "10 mM", "0.05 + 10 mM", "2 g/L"], 2):
        page.get_by_label(f"Conc. (M), row {row}").fill(amount)
    save(page)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Bench sheet").click()
    expect(opened.value.locator("table").last).to_contain_text(
        re.compile(r"3\.453.*0\.425.*3\.453.*0\.425.*1\.000", re.DOTALL)
    )
    look(opened.value, "mixture-sheet")

    page.get_by_role("link", name="Edit").click()
    for row, volume in enumerate(["100", "50", "80", "20", "70"], 1):
        page.get_by_label(f"H₂ (mL), row {row}").fill(volume)
    look(page, "mixture-grid")
    save(page)
    operate(page, "Sign off")
    expect(panel(page, "Experiment")).to_contain_text("Signed off by admin")
    look(page, "mixture-day")
    panel(page, "Results").get_by_role("link", name="80.0").click()
    expect(panel(page, "Synergy")).to_contain_text(re.compile(r"S\s*2\.00"))
    look(page, "mixture")


def test_first_hour_from_a_catalogue_to_an_archive(lab, page, file, tmp_path):
    lab.manage("load_study", "ze41")
    lab.start("--empty")
    log_in(page, lab)
    lab.manage("add_assay", "Simulated alloy", "--metal", "Mg")
    supplier = (
        "name,Price,Pack size,hazards\nGlutaric acid,12,25 g,H315\nSalicylic acid,9,100 g,\nPicric acid,5,5 g,H201"
    )
    page.get_by_role("link", name="Import compounds").click()
    page.locator("input[type=file]").set_input_files(file(supplier))
    page.get_by_label("Catalogue").fill("Supplier")
    page.get_by_role("button", name="Import compounds").click()
    expect(page.get_by_text("Check the structure").first).to_be_visible()
    page.get_by_role("button", name="Load").click()
    expect(panel(page, "Import")).to_contain_text("2 new", timeout=JOB_MS)

    visit(page, "Assays", "Simulated alloy")
    expect(panel(page, "Related assays")).to_contain_text("ZE41")
    operate(page, "Train a model")
    expect(panel(page, "Status")).to_contain_text("rests on related assays", timeout=JOB_MS)
    visit(page, "Assays", "Simulated alloy")
    operate(page, "Rank a catalogue")
    expect(panel(page, "3 of 3 compounds")).to_contain_text("H201 (explosive", timeout=JOB_MS)
    page.get_by_role("link", name="Price").click()
    expect(page.locator("tbody tr").first).to_contain_text("Picric acid")
    look(page, "ranking")
    for name in ("Glutaric", "Salicylic"):
        page.get_by_label(re.compile(f"Pick .*{name}")).check()
    page.get_by_role("button", name="Seal those ticked").click()
    expect(panel(page, "Candidates")).to_contain_text("The order costs 21.00", timeout=JOB_MS)
    digest = panel(page, "Blind test").locator("code").inner_text()

    lab.manage("import_results", file("name,ie\nGlutaric acid,40\nSalicylic acid,20"), "--assay", "Simulated alloy")
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("link", name="Archive").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "archive")
    checked = subprocess.run(
        [sys.executable, tmp_path / "archive/verify.py"], capture_output=True, text=True, check=True
    )
    assert digest in checked.stdout
