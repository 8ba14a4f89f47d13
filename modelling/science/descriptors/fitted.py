"""The coefficients that `benchmarks/chemistry_fit.py` fits to measured constants, and credits."""

import json
from functools import cache
from pathlib import Path

import numpy as np

PATH = Path(__file__).with_name("fitted.json")


@cache
def coefficients() -> dict[str, np.ndarray]:
    return {name: np.array(values) for name, values in json.loads(PATH.read_text()).items() if name != "credit"}
