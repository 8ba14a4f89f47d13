"""Fits the coefficients of acidity and of metal binding: `python -m benchmarks.chemistry_fit` writes `fitted.json`."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import torch
from rdkit import Chem, rdBase
from scipy.optimize import least_squares

from modelling.science.descriptors import acidity, chelation, fitted, forms

DATA = Path(__file__).resolve().parents[2] / "shared/data"
CREDIT = (
    "Fitted by benchmarks/chemistry_fit.py to NIST SRD 46 (via qteddie/GNN-MetalChelators), and to pKa values of "
    "DataWarrior and iBonD (via dptech-corp/Uni-pKa)."
)
LOWEST, HIGHEST = 0, 14
HIDDEN, STEPS, DECAY, DROPOUT = 64, 1200, 1e-4, 0.15
# Iron(II) is not in the table. In the Irving–Williams series it lies between these two.
METALS = {"magnesium": ("Mg2+",), "iron": ("Mn2+", "Co2+")}


@dataclass(frozen=True)
class Titration:
    """Measured pKa values, by the number of protons that the acid form has more than the neutral molecule.

    NIST counts from a bare ligand whose charge it does not give. Its numbers are then right only up to a shift.
    """

    molecule: Chem.Mol
    pkas: dict[int, float]
    is_anchored: bool


def _rows(name: str) -> list[dict[str, str]]:
    with (DATA / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _molecule(smiles: str) -> Chem.Mol | None:
    with rdBase.BlockLogs():
        drawn = None if "." in smiles else Chem.MolFromSmiles(smiles)
        return drawn and forms.usual_form(drawn)


def titrations() -> Iterator[Titration]:
    nist: defaultdict[str, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in _rows("nist46_pka.csv"):
        if 20 <= float(row["temperature_C"] or 0) <= 30 and float(row["ionic_strength_M"] or 0) <= 0.5:
            nist[row["smiles"]][int(row["step"])].append(float(row["pka"]))
    for smiles, steps in nist.items():
        pkas = {step: median(values) for step, values in steps.items() if LOWEST <= median(values) <= HIGHEST}
        if pkas and (molecule := _molecule(smiles)):
            yield Titration(molecule, pkas, is_anchored=False)
    for row in _rows("datawarrior_pka.csv"):
        acid, pka = row["acid>>base"].split(">>")[0].split(",")[0], float(row["pka"])
        if LOWEST <= pka <= HIGHEST and (molecule := _molecule(acid)):
            more = Chem.GetFormalCharge(Chem.MolFromSmiles(acid)) - Chem.GetFormalCharge(molecule)
            yield Titration(molecule, {more: pka}, is_anchored=True)


def alignments(titration: Titration, groups: Sequence[acidity.Group]) -> np.ndarray:
    """Each line gives, for every measured value, the number of protons that the model's acid form holds."""
    steps = np.array(list(titration.pkas))
    if titration.is_anchored:
        return steps[None] + sum(not group.is_base for group in groups)
    return steps[None] + np.arange(max(len(groups) - steps.max(), 0) + 1)[:, None]


class _Batch:
    """The titrations of molecules with the same number of sites."""

    def __init__(self, members: Sequence[tuple[Titration, acidity.Sites]]) -> None:
        count = len(members[0][1].atoms)
        self.x = torch.tensor(np.array([sites.surroundings for _, sites in members]), dtype=torch.float32)
        self.usual = torch.tensor([[group.pka for group in sites.groups] for _, sites in members])
        self.pairs = torch.tensor(np.array([sites.pairs for _, sites in members]))
        self.holds = torch.tensor(acidity.every_state(count), dtype=torch.float32)
        acids = torch.tensor([[not group.is_base for group in sites.groups] for _, sites in members])
        self.charges = self.holds - acids[:, None, :].float()
        # Shaped (molecules, shifts, protons). A shift that is not possible is NaN throughout.
        measured = np.full((len(members), count, count), np.nan, np.float32)
        for at, (titration, sites) in enumerate(members):
            for shift, protons in enumerate(alignments(titration, sites.groups)[:count]):
                for held, pka in zip(protons, titration.pkas.values(), strict=True):
                    if 1 <= held <= count:
                        measured[at, shift, held - 1] = pka
        self.known, self.measured = torch.tensor(np.isfinite(measured)), torch.tensor(np.nan_to_num(measured))

    def loss(self, weights: dict[str, torch.Tensor]) -> torch.Tensor:
        """What `acidity.states` computes, written for gradients."""
        hidden = torch.nn.functional.dropout(torch.tanh(self.x @ weights["hidden"]), DROPOUT)
        pkas = self.usual + self.x @ weights["linear"] + hidden @ weights["output"]
        energies = torch.cat([torch.zeros(1), weights["pairs"]])[self.pairs]
        logs = np.log(10) * (pkas @ self.holds.T - ((self.charges @ energies) * self.charges).sum(2) / 2)
        protons = self.holds.sum(1)
        totals = torch.stack([logs[:, protons == held].logsumexp(1) for held in range(pkas.shape[1] + 1)], 1)
        gaps = totals.diff(dim=1)[:, None, :] / np.log(10) - self.measured
        by_shift = (torch.log1p((gaps**2 + 0.04).sqrt()) * self.known).sum(2)
        return (by_shift + 1e3 * ~self.known.any(2)).min(1).values[self.known.any(2).any(1)].sum()


def fit_acidity(measured: Sequence[Titration]) -> dict[str, np.ndarray]:
    by_count = defaultdict(list)
    for titration in measured:
        if 0 < len((sites := acidity.Sites.of(titration.molecule)).atoms) <= acidity.MOST_SITES:
            by_count[len(sites.atoms)].append((titration, sites))
    batches = list(map(_Batch, by_count.values()))
    width, random = batches[0].x.shape[2], torch.manual_seed(0)
    coulomb = (6 / torch.arange(1.0, acidity.FURTHEST_PAIR + 1) ** 1.2).repeat(acidity.KINDS_OF_PAIR)
    weights = {
        "hidden": 0.05 * torch.randn(width, HIDDEN, generator=random),
        "output": 0.05 * torch.randn(HIDDEN, generator=random),
        "linear": torch.zeros(width),
        "pairs": coulomb.clone(),
    }
    optimiser = torch.optim.Adam([one.requires_grad_() for one in weights.values()], 0.02)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        size = sum(weights[name].square().sum() for name in ("hidden", "output", "linear"))
        size = size + (weights["pairs"] - coulomb).square().sum() / 4
        optimiser.zero_grad()
        (sum(batch.loss(weights) for batch in batches) / len(measured) + DECAY * size).backward()
        optimiser.step()
        schedule.step()
    return {name: one.detach().numpy().astype(float).round(3) for name, one in weights.items()}


@dataclass(frozen=True)
class Binding:
    molecule: Chem.Mol
    # `chelation.terms` of the bare ligand.
    ways: np.ndarray
    log_k: float


def bindings(ions: Sequence[str]) -> Iterator[Binding]:
    for row in _rows("nist46_metal_binding.csv"):
        if row["metal_ion"] in ions and (molecule := _molecule(row["smiles"])):
            acids = sum(not one.is_base and one.kind != "alcohol" for one in acidity.Sites.of(molecule).groups)
            free = np.ones((1, molecule.GetNumAtoms()), bool)
            ways = chelation.terms(chelation.chelates(molecule), free, np.array([acids]))[:, 0]
            yield Binding(molecule, ways, float(row["log_beta"].split()[0]))


def fit_binding(measured: Sequence[Binding]) -> np.ndarray:
    """Robustly, since some of the table's values are for a protonated ligand."""
    start = np.append(np.full(len(chelation.DONORS), 0.5), [0, 0, 0.3])

    def gaps(terms: np.ndarray) -> np.ndarray:
        return np.append([(one.ways @ terms).max() - one.log_k for one in measured], 0.3 * (terms - start))

    return least_squares(gaps, start, loss="soft_l1", f_scale=0.5).x.round(3)


if __name__ == "__main__":
    found = fit_acidity(list(titrations())) | {name: fit_binding(list(bindings(ions))) for name, ions in METALS.items()}
    plain = {"credit": CREDIT} | {name: (values + 0.0).tolist() for name, values in found.items()}
    fitted.PATH.write_text(json.dumps(plain, separators=(",", ":")) + "\n")
