"""Geometries and descriptors from a SMILES, without Django."""
