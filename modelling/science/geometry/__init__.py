"""Conformers from a force field, and geometries that users supply."""
