import pytest

from tests import cases


@pytest.fixture
def load(manage, file):
    """Imports a file of tests/cases/files, or some text, and gives each row's outcome."""

    def run(kind, content, *options, name="input.csv", **how):
        is_case = isinstance(content, str) and "\n" not in content
        path = cases.FOLDER / "files" / content if is_case else file(content, name)
        needs_assay = kind in ("runs", "results") and "--assay" not in options
        return manage(f"import_{kind}", path, *options, *(["--assay", "Lab"] if needs_assay else []), **how)

    return run


@pytest.fixture
def glycine(transactional_db, register):
    return register("NCC(=O)O", "Glycine")
