"""Recipes, and how well they predict rows that they never saw."""
