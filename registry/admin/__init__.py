from registry.admin import batches, catalogues, compounds, reactions, solvents  # noqa: F401 (register their pages)
