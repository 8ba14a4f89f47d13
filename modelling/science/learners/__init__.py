"""Estimators whose whole fitted state is plain arrays."""
