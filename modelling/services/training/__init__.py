"""Validating, fitting and promoting models, and predicting with them."""
