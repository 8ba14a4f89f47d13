"""Predictions that are sealed before measuring, and their score."""
