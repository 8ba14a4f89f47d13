"""Frozen copies of an assay's results."""
