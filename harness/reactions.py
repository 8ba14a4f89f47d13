"""Reactions for tests. The rates are simulated."""

import itertools
import math

from rdkit import Chem

SN2 = "[CH3:1][CH2:2][Br:3].[OH-:4]>>[CH3:1][CH2:2][OH:4].[Br-:3]"
SNAR = (
    "[Cl:1][c:2]1[cH:3][cH:4][c:5]([N+:6](=[O:7])[O-:8])[cH:9][cH:10]1.[NH2:11][CH3:12]>>"
    "[CH3:12][NH:11][c:2]1[cH:3][cH:4][c:5]([N+:6](=[O:7])[O-:8])[cH:9][cH:10]1.[ClH:1]"
)
PYRIDONE = "[OH:1][c:2]1[n:3][cH:4][cH:5][cH:6][cH:7]1>>[O:1]=[c:2]1[nH:3][cH:4][cH:5][cH:6][cH:7]1"
PYRAZOLE = "[CH3:1][c:2]1[nH:3][n:4][cH:5][cH:6]1>>[CH3:1][c:2]1[n:3][nH:4][cH:5][cH:6]1"
DIELS_ALDER = "[CH2:1]=[CH:2][CH:3]=[CH2:4].[CH2:5]=[CH2:6]>>[CH2:1]1[CH:2]=[CH:3][CH2:4][CH2:5][CH2:6]1"
UNBALANCED = "[CH3:1][C:2](=[O:3])OCC.[NH3:4]>>[CH3:1][C:2](=[O:3])[NH2:4]"
EXAMPLES = (SN2, SNAR, PYRIDONE, PYRAZOLE, DIELS_ALDER, UNBALANCED)

CHAINS = {"[CH3:1]": 0, "[CH3:5][CH2:1]": -1, "[CH3:6][CH2:5][CH2:1]": -1.3}
LEAVING = {"Cl": -2, "Br": 0, "I": 0.6}
NUCLEOPHILES = {"O": 0, "S": 2}
SOLVENTS = {"MeOH": 0, "DMSO": 2.5, "ethanol": 0.3}


def substitution(chain, leaving, nucleophile):
    return f"{chain}[{leaving}:2].[{nucleophile}H-:3]>>{chain}[{nucleophile}H:3].[{leaving}-:2]"


def simulated_rates():
    """A CSV of 18 transformations, each in two of three solvents, with log k as a sum of their parts."""
    lines = ["reaction,solvent,temperature_K,logk"]
    for at, parts in enumerate(itertools.product(CHAINS, LEAVING, NUCLEOPHILES)):
        for step, solvent in enumerate(SOLVENTS):
            if step != at % 3:
                kelvin = 288 + 10 * ((at + step) % 4)
                value = CHAINS[parts[0]] + LEAVING[parts[1]] + NUCLEOPHILES[parts[2]] + SOLVENTS[solvent]
                value += 10 - 4000 / kelvin + 0.1 * math.sin(7 * at + step)
                lines.append(f"{substitution(*parts)},{solvent},{kelvin},{value:.4f}")
    return "\n".join(lines)


def renumbered(smiles, random):
    """With other atom numbers, the atoms in another order, and perhaps in a Kekulé form."""
    numbers, sides = random.sample(range(1, 900), 200), []
    for side in map(Chem.MolFromSmiles, smiles.split(">>")):
        for atom in side.GetAtoms():
            atom.SetAtomMapNum(atom.GetAtomMapNum() and numbers[atom.GetAtomMapNum()])
        shuffled = Chem.RenumberAtoms(side, random.sample(range(side.GetNumAtoms()), side.GetNumAtoms()))
        sides.append(Chem.MolToSmiles(shuffled, canonical=False, kekuleSmiles=random.random() < 0.5))
    return ">>".join(sides)
