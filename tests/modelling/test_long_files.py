"""A file of more than one batch is read in other processes, which must give what this one would."""

from core.tables import parsing
from registry.services import naming

ROWS = [f"{'C' * length}O,{length * 10},7" for length in range(1, 8)]


def test_results_and_predictions_with_doses_are_read_on_all_cores(ze41, train, manage, file, monkeypatch):
    train()
    asked = file("\n".join(["smiles,concentration (mM),pH", *ROWS]))
    at_once = manage("predict", asked, "--assay", "ZE41")
    monkeypatch.setattr(parsing, "BATCH_ROWS", 3)
    monkeypatch.setattr(naming, "BATCH_ROWS", 3)
    assert manage("predict", asked, "--assay", "ZE41") == at_once

    results = file("\n".join(["smiles,concentration (mM),ie", *ROWS, ROWS[0], "C1CC,10,7"]))
    report = manage("import_results", results, "--assay", "Simulated", "--partial")
    assert [line["status"] for line in report] == [*["new"] * len(ROWS), "existing", "rejected"]
