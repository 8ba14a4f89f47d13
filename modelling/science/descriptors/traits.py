"""Says in a chemist's words what the descriptors of the family `solution` hold."""

from collections.abc import Callable, Mapping

import numpy as np

from modelling.science.descriptors.solution import COUNTS, NAMES

Values = Mapping[str, float]
MOST_GROUPS = 3


def _buffering(values: Values) -> str:
    if values["buffering"] >= 0.25:
        return "buffers from pH 7 to 11"
    return "frees protons as it binds Mg²⁺" if values["buffering_with_Mg"] >= 0.25 else "does not buffer"


def _charge(values: Values) -> str:
    kinds = {(True, True): "a zwitterion", (True, False): "an anion", (False, True): "a cation"}
    return f"is {kinds.get((values['anions_pH7'] >= 0.5, values['cations_pH7'] >= 0.5), 'uncharged')} at pH 7"


def _binding(values: Values) -> str:
    if values["logK_Mg_pH10"] >= 2.3:
        return "binds Mg²⁺ as a charged complex" if values["Mg_bound_as_anion"] >= 0.5 else "binds Mg²⁺"
    return "binds iron more than Mg²⁺" if values["logK_Fe_pH10"] >= 3 else "binds metals weakly"


def _shape(values: Values) -> str:
    size = "large" if np.exp(values["log_heavy_atoms"]) > 18 else "small"
    ring = " aromatic" if values["aromatic_rings"] else ""
    return f"is a {size}, {'greasy' if values['logP'] > 1.5 else 'polar'}{ring} molecule"


def _groups(values: Values) -> str:
    present = [name.replace("_", " ") for name in COUNTS if values[name]][:MOST_GROUPS]
    return f"has {' and '.join(present)}" if present else "has no functional group"


_WORDS: dict[str, Callable[[Values], str]] = {
    "buffering": _buffering,
    "charge": _charge,
    "metal binding": _binding,
    "size and polarity": _shape,
    "functional groups": _groups,
}


def in_words(theme: str, descriptors: np.ndarray) -> str:
    return _WORDS[theme](dict(zip(NAMES, descriptors.tolist(), strict=True)))
