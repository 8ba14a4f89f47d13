"""Heat capacities and chemical potential of the ideal gas, as a rigid rotor and harmonic oscillator."""

import numpy as np
from rdkit import Chem

from core.errors import Refusal
from modelling.science.geometry import bonding, molecules
from modelling.science.geometry.symmetry import symmetry_number
from modelling.science.methods import Cost, Family
from modelling.science.quantum import vibrations, xtb
from modelling.science.quantum.units import BOLTZMANN_J_K, DALTON_KG, GAS_J_MOL_K, LIGHT_CM_S, PLANCK_J_S

TEMPERATURE_K = 293.15
PRESSURE_PA = 1e5
# An oscillator's entropy grows without bound as it softens, so the least certain modes would otherwise count most.
SOFTEST_PER_CM = 50


def calculate(molecule: Chem.Mol) -> tuple[float, float, float]:
    surface = xtb.Surface(molecule, molecule.GetConformer().GetPositions(), accuracy=0.01)
    found = vibrations.at_minimum(surface, molecule)
    if not bonding.is_intact(molecule, found.positions):
        raise Refusal(bonding.REARRANGED)
    return ideal_gas(vibrations.masses_da(molecule), found, 1 + molecules.unpaired_electrons(molecule))


def ideal_gas(masses_da: np.ndarray, found: vibrations.Vibrations, multiplicity: int) -> tuple[float, float, float]:
    """Cp and Cv in J/(mol K), and μ in kJ/mol above the electronic energy.

    With x = hcν/kT for each mode and r axes of rotation: Cv = R (3/2 + r/2 + Σ x² eˣ / (eˣ − 1)²), Cp = Cv + R, and
    μ = RT (Σ (x/2 + ln(1 − e⁻ˣ)) − ln(q_translation q_rotation multiplicity)).
    """
    thermal_j = BOLTZMANN_J_K * TEMPERATURE_K
    x = PLANCK_J_S * LIGHT_CM_S * np.maximum(found.wavenumbers_per_cm, SOFTEST_PER_CM) / thermal_j
    axes = found.positions.size - 3 - len(x)
    cv = GAS_J_MOL_K * (1.5 + axes / 2 + np.sum((x / 2 / np.sinh(x / 2)) ** 2))

    masses = masses_da * DALTON_KG
    translation = (2 * np.pi * masses.sum() * thermal_j / PLANCK_J_S**2) ** 1.5 * thermal_j / PRESSURE_PA
    centred = (found.positions - np.average(found.positions, axis=0, weights=masses)) * 1e-10
    spread = (centred.T * masses) @ centred
    moments = np.linalg.eigvalsh(np.trace(spread) * np.eye(3) - spread)[3 - axes :]
    rotation = np.sqrt(np.prod(8 * np.pi**2 * moments * thermal_j / PLANCK_J_S**2) * (np.pi if axes == 3 else 1))
    rotation /= symmetry_number(masses_da, found.positions)
    reduced = np.sum(x / 2 + np.log1p(-np.exp(-x))) - np.log(translation * rotation * multiplicity)
    return cv + GAS_J_MOL_K, cv, GAS_J_MOL_K * TEMPERATURE_K * reduced / 1000


FAMILY = Family(
    "xtb_thermo",
    f"1 {xtb.TBLITE}",
    ("Cp_xtb", "Cv_xtb", "mu_xtb"),
    "xtb",
    calculate,
    Cost(0.7, limit_s=900, needs_own_process=True),
)
