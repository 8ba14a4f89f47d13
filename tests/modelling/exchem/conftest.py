import pytest

SHELF = {
    "OC(=O)c1ccccc1Cl": "12.50",
    "CCC(N)C(=O)O": "€ 30",
    "OCCCO": "8",
    "Cc1cccnc1": "on request",
    "OC(=O)CCCC(=O)O": "15",
    "CC(O)C(=O)O": "4",
    "CCCN": "9",
    "CCP(=O)(O)O": "$120.00",
}


@pytest.fixture
def shelf(manage, ze41, file, train):
    """ZE41 with a model, and a catalogue in which only SHELF can be proposed."""
    others = [
        *("NCC(=O)O", "C[C@@H]([C@H](C(=O)O)N)O", "OC(=O)CC(N)C(=O)O"),  # glycine, a threonine, flat aspartic acid
        *("c1ccc2cc3ccccc3cc2c1", "CC(=O)Cl"),
    ]
    lines = [f"{smiles},{price}" for smiles, price in (SHELF | dict.fromkeys(others, "1")).items()]
    manage("import_compounds", file("\n".join(["smiles,Price", *lines])), "--catalogue", "Shelf")
    train()
    return list(SHELF)


@pytest.fixture
def select(manage, shelf):
    return lambda *options: manage(
        "select_candidates", "--assay", "ZE41", "--catalogue", "Shelf", "--seed", 3, *options
    )
