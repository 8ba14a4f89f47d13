"""Descriptors for any structures, computed once or imported."""
