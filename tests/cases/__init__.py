"""Small inputs with their right answers."""

import csv
from importlib import resources
from pathlib import Path

FOLDER = Path(__file__).parent
NCI = [line.split()[0] for line in (resources.files("rdkit") / "Data/NCI/first_5K.smi").read_text().splitlines()]


def read(name):
    return list(csv.DictReader((FOLDER / name).read_text().splitlines()))
