"""Keeps one functional group from filling a batch, from which little could then be learnt."""

import numpy as np

from modelling.science.descriptors.solution import NAMES

# The largest share of a batch that may have each group. A few may in any case.
SHARES = {
    "carboxyls": 0.7,
    **dict.fromkeys(("aromatic_carboxyls", "azine_nitrogens", "alcohols", "amines"), 0.5),
    **dict.fromkeys(
        ("anilines", "phenols", "azole_nitrogens", "sulfurs", "oxo_acids", "nitro_groups", "halogens"), 0.25
    ),
}
FEW = 5


class Variety:
    def __init__(self, descriptors: np.ndarray, count: int) -> None:
        self.has, self.count = descriptors[:, [NAMES.index(name) for name in SHARES]] > 0, count
        self.picked: list[int] = []

    def add(self, at: int) -> None:
        self.picked.append(at)

    def allowed(self) -> np.ndarray:
        most = np.maximum(FEW, np.array(list(SHARES.values())) * max(self.count, len(self.picked) + 1))
        is_full = self.has[self.picked].sum(axis=0) + 1 > most
        return self.has[:, is_full].sum(axis=1) == 0
