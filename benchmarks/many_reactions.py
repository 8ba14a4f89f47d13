"""Training and validating on as many reactions as the tutorial has. The rates are simulated."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks import home
from benchmarks.figures import Figure, seconds
from core.parallel import cores
from core.tables.writing import csv_lines

FEW, MANY, SOLVENTS = 500, 5000, 40
RINGS = ("", "F", "Cl", "C", "OC", "C#N", "[N+](=O)[O-]", "C(F)(F)F")
CHAINS = [
    *(f"[CH2:1]({'C' * length}{end})" for length in range(1, 6) for end in ("", "OC", "F", "(C)C")),
    *(
        f"[CH2:1](c1cc{f'({meta})' if meta else ''}c{f'({para})' if para else ''}cc1)"
        for meta, para in product(RINGS, RINGS)
    ),
]
LEAVING = ("Cl", "Br", "I")
NUCLEOPHILES = [(atom, rest) for atom in "OS" for rest in ("C", "CC", "C(C)=O", "c1ccccc1", "c1ccc(Cl)cc1")]


def _rows(count: int) -> Iterator[tuple[str, str, int, float]]:
    """About two and a half for each transformation, with a few common solvents and many rare ones."""
    from registry.chemistry.solvents import standard

    random, solvents = np.random.default_rng(count), [one.name for one in standard()][:SOLVENTS]
    every = list(product(CHAINS, LEAVING, NUCLEOPHILES))
    used, shares = random.permutation(len(every))[: round(count / 2.5)], 1 / np.arange(1, SOLVENTS + 1)
    effects = {part: random.normal() for part in (*CHAINS, *LEAVING, *NUCLEOPHILES, *solvents)}
    for at, solvent in zip(
        random.choice(used, count), random.choice(solvents, count, p=shares / shares.sum()), strict=True
    ):
        chain, leaving, (atom, rest) = parts = every[at]
        kelvin = int(random.integers(273, 353))
        value = sum(map(effects.__getitem__, (*parts, solvent))) + 10 - 4000 / kelvin + random.normal(0, 0.2)
        yield (
            _mapped(f"{chain}[{leaving}:2].[{atom}-:3]{rest}>>{chain}[{atom}:3]{rest}.[{leaving}-:2]"),
            solvent,
            kelvin,
            value,
        )


def _mapped(reaction: str) -> str:
    """Both sides are written with their other atoms in the same order."""
    from rdkit import Chem

    sides = list(map(Chem.MolFromSmiles, reaction.split(">>")))
    for side in sides:
        for number, atom in enumerate((one for one in side.GetAtoms() if not one.GetAtomMapNum()), 4):
            atom.SetAtomMapNum(number)
    return ">>".join(map(Chem.MolToSmiles, sides))


def _by_scikit_learn(assay: str) -> tuple[float, int]:
    """The seconds of one tenth of a forest on the first fold, and the forests that the tutorial's validations grow."""
    from experiments.models import Assay
    from modelling.kinds import KINDS

    kind = KINDS["reactions"]
    (rows,) = kind.rows(Assay.objects.get(name=assay)).blocks
    x, y = kind.matrix(rows, "cgr_paths", (), fill=False), np.array([row.value for row in rows])
    training = np.random.default_rng(0).permutation(len(y))[len(y) // 5 :]
    x = x[:, np.ptp(x, axis=0) > 0]
    return seconds(lambda: RandomForestRegressor(50, n_jobs=cores()).fit(x[training], y[training])), 5 + 5 + 10 + 1


def measure() -> Iterator[Figure]:
    home.empty()
    from registry.services import solvents

    solvents.add_standard()
    usages = {}
    for count in (FEW, MANY):
        (path := home.folder() / "rates.csv").write_text(
            "".join(csv_lines(["reaction", "solvent", "temperature_K", "logk"], _rows(count)))
        )
        home.manage("import_reactions", path, "--assay", count, "--value", "logk")
        usages[count] = home.manage("train", "--assay", count)
    tenth_s, forests = _by_scikit_learn(str(MANY))
    case, ours = f"train and validate on {MANY:,} reactions", usages[MANY]
    yield Figure(
        case, "seconds", ours.seconds, "the tutorial's forests in scikit-learn, scaled up", 10 * tenth_s * forests
    )
    yield Figure(case, f"times as long as on {FEW}", ours.seconds / usages[FEW].seconds)
    yield Figure(case, "peak MB", ours.peak_mb)
