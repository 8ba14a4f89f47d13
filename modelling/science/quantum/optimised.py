"""The lowest conformer of a seeded search, optimised by GFN2-xTB."""

from rdkit import Chem

from core.errors import Refusal
from modelling.science.geometry import bonding, conformers
from modelling.science.geometry.molecules import with_positions
from modelling.science.geometry.optimiser import Minimum, minimise
from modelling.science.quantum import xtb

# Counts bonds to OH and NH₂ too, since hydrogen bonds decide which conformer of an acid or a polyol is lowest.
TURNING_BOND = Chem.MolFromSmarts("[!D1;!$([CH3]);!$(*#*)]-&!@[!D1;!$([CH3]);!$(*#*)]")
FEWEST, PER_TURNING_BOND, MOST = 10, 10, 100
# The force field misranks conformers by a few kcal/mol, so xTB chooses among its best.
FINALISTS = 4
ROUGH_FORCE, FORCE = 3e-3, 2e-4


def build(molecule: Chem.Mol) -> Chem.Mol:
    xtb.refuse_uncovered(molecule)
    count = min(FEWEST + PER_TURNING_BOND * len(molecule.GetSubstructMatches(TURNING_BOND)), MOST)
    finalists: list[Minimum] = []
    refusal = Refusal(bonding.REARRANGED)
    for positions in conformers.search(molecule, count, steps=1000)[:FINALISTS]:
        try:
            finalists.append(minimise(xtb.Surface(molecule, positions), molecule, positions, ROUGH_FORCE))
        except Refusal as error:
            refusal = error
    for finalist in sorted(finalists, key=lambda minimum: minimum.energy_hartree):
        surface = xtb.Surface(molecule, finalist.positions, accuracy=0.1)
        positions = minimise(surface, molecule, finalist.positions, FORCE).positions
        if bonding.is_intact(molecule, positions):
            return with_positions(molecule, positions)
    raise refusal
