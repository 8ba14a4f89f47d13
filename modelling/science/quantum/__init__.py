"""Energies, minima and vibrations by xTB."""
