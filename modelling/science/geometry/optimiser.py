"""Finds the nearest minimum of an energy surface, by BFGS from a model Hessian."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from rdkit import Chem

from core.errors import Refusal
from modelling.science.geometry import bonding

# Positions in Å to energy in hartree and gradient in hartree/Å.
Energy = Callable[[np.ndarray], tuple[float, np.ndarray]]

STEPS = 600
LONGEST_STEP_ANGSTROM = 0.3
# A rise in energy below this, in hartree, is the noise of the self-consistent field.
NOISE = 1e-7
# Force constants: hartree/Å² for a stretch and the floor under every motion, hartree/rad² for the others.
STRETCH, BEND, TWIST, FLOOR = 1.5, 0.2, 0.012, 0.003


@dataclass(frozen=True)
class Minimum:
    energy_hartree: float
    positions: np.ndarray


def minimise(energy_at: Energy, molecule: Chem.Mol, positions: np.ndarray, force: float) -> Minimum:
    """Stops when no component of the gradient exceeds `force`, in hartree/Å."""
    hessian = _model_hessian(molecule, positions)
    energy, gradient = energy_at(positions)
    reach = LONGEST_STEP_ANGSTROM
    for _ in range(STEPS):
        if np.abs(gradient).max() < force:
            return Minimum(energy, positions)
        step = -np.linalg.solve(hessian, gradient.ravel())
        step *= min(1.0, reach / np.abs(step).max())
        trial = positions + step.reshape(-1, 3)
        trial_energy, trial_gradient = energy_at(trial)
        hessian = _updated(hessian, step, (trial_gradient - gradient).ravel())
        if trial_energy < energy + NOISE:
            positions, energy, gradient = trial, trial_energy, trial_gradient
            reach = min(2 * reach, LONGEST_STEP_ANGSTROM)
        else:
            reach = np.abs(step).max() / 2
    raise Refusal(f"The geometry did not settle in {STEPS} steps.")


def _updated(hessian: np.ndarray, step: np.ndarray, change: np.ndarray) -> np.ndarray:
    """H + yyᵀ/sᵀy − HssᵀH/sᵀHs, with y damped as Powell does, so that H stays positive definite."""
    expected = hessian @ step
    curvature = step @ expected
    if step @ change < 0.2 * curvature:
        share = 0.8 * curvature / (curvature - step @ change)
        change = share * change + (1 - share) * expected
    return hessian + np.outer(change, change) / (step @ change) - np.outer(expected, expected) / curvature


def _model_hessian(molecule: Chem.Mol, positions: np.ndarray) -> np.ndarray:
    """Σ k bbᵀ over bonds, angles and torsions, where b is the derivative of each by the positions.

    Knowing which motions are stiff saves most of the steps that a start from the identity takes.
    """
    hessian = FLOOR * np.eye(positions.size)

    def add(constant: float, atoms: list[int], *derivative: np.ndarray) -> None:
        columns = (3 * np.array(atoms)[:, None] + np.arange(3)).ravel()
        row = np.concatenate(derivative)
        hessian[np.ix_(columns, columns)] += constant * np.outer(row, row)

    neighbours = [np.flatnonzero(row).tolist() for row in bonding.touching(molecule, positions)]
    for j, around in enumerate(neighbours):
        for k in around:
            axis = positions[k] - positions[j]
            length = np.linalg.norm(axis)
            add(STRETCH / 2, [j, k], -axis / length, axis / length)
            for i in (atom for atom in around if atom != k):
                arm = positions[i] - positions[j]
                normal = np.cross(arm, axis)
                area = np.linalg.norm(normal)
                if area < 0.2 * length * np.linalg.norm(arm):
                    continue
                at_i, at_k = np.cross(arm, normal / area) / (arm @ arm), np.cross(normal / area, axis) / length**2
                add(BEND / 2, [i, j, k], at_i, -at_i - at_k, at_k)
                for m in neighbours[k] if j < k else ():
                    far = positions[m] - positions[k]
                    far_normal = np.cross(far, axis)
                    if m in (i, j) or np.linalg.norm(far_normal) < 0.2 * length * np.linalg.norm(far):
                        continue
                    at_i, at_m = length * normal / area**2, -length * far_normal / (far_normal @ far_normal)
                    shift = (arm @ axis * at_i + far @ axis * at_m) / length**2
                    add(TWIST, [i, j, k, m], at_i, shift - at_i, -shift - at_m, at_m)
    return hessian
