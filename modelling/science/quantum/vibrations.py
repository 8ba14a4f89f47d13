"""Harmonic frequencies at a true minimum."""

from dataclasses import dataclass

import numpy as np
from rdkit import Chem

from core.errors import Refusal
from modelling.science.geometry.optimiser import Energy, minimise
from modelling.science.quantum.units import DALTON_KG, HARTREE_J, LIGHT_CM_S

FORCE = 5e-5
DIFFERENCE_ANGSTROM = 0.005
# Finite differences cannot tell the sign of a mode as soft as this.
NOISE_PER_CM = 20
DESCENTS = 6
PUSH_ANGSTROM = 0.25
# √(hartree / (Å² Da)) as a wavenumber.
PER_CM = np.sqrt(HARTREE_J / DALTON_KG) * 1e10 / (2 * np.pi * LIGHT_CM_S)


@dataclass(frozen=True)
class Vibrations:
    positions: np.ndarray
    wavenumbers_per_cm: np.ndarray


def at_minimum(energy_at: Energy, molecule: Chem.Mol) -> Vibrations:
    """An optimiser can stop on a saddle, so each imaginary mode is followed downhill until none is left."""
    masses = masses_da(molecule)
    positions = molecule.GetConformer().GetPositions()
    for _ in range(DESCENTS):
        positions = minimise(energy_at, molecule, positions, FORCE).positions
        wavenumbers, modes = normal_modes(energy_at, masses, positions)
        imaginary = wavenumbers < -NOISE_PER_CM
        if not imaginary.any():
            return Vibrations(positions, np.abs(wavenumbers))
        push = modes[imaginary].sum(axis=0)
        positions = positions + PUSH_ANGSTROM * push / np.abs(push).max()
    raise Refusal(f"The geometry keeps an imaginary mode of {-wavenumbers[0]:.0f}i cm⁻¹, so it is not a minimum.")


def masses_da(molecule: Chem.Mol) -> np.ndarray:
    return np.array([atom.GetMass() for atom in molecule.GetAtoms()])


def normal_modes(energy_at: Energy, masses: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ascending wavenumbers in cm⁻¹, the imaginary ones negative, and each one's displacement of the atoms."""
    shifts = DIFFERENCE_ANGSTROM * np.eye(positions.size).reshape(-1, *positions.shape)
    rows = [energy_at(positions + shift)[1] - energy_at(positions - shift)[1] for shift in shifts]
    hessian = np.reshape(rows, (positions.size, -1)) / (2 * DIFFERENCE_ANGSTROM)
    internal = _internal_motions(masses, positions) / np.repeat(np.sqrt(masses), 3)[:, None]
    curvatures, vectors = np.linalg.eigh(internal.T @ (hessian + hessian.T) / 2 @ internal)
    modes = (internal @ vectors).T.reshape(-1, *positions.shape)
    return np.sign(curvatures) * np.sqrt(np.abs(curvatures)) * PER_CM, modes


def _internal_motions(masses: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """An orthonormal basis, in mass-weighted coordinates, of the motions that neither move nor turn the whole."""
    centred = positions - np.average(positions, axis=0, weights=masses)
    rigid = [np.broadcast_to(axis, positions.shape) for axis in np.eye(3)]
    rigid += [np.cross(axis, centred) for axis in np.eye(3)]
    weighted = np.array([(np.sqrt(masses)[:, None] * motion).ravel() for motion in rigid])
    basis, sizes, _ = np.linalg.svd(weighted.T)
    # A size is the root of a mass or of a moment in Da Å². About the axis of a linear molecule it is only rounding.
    return basis[:, (sizes > 0.05).sum() :]
