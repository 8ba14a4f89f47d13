from registry.admin import batches, catalogues, compounds  # noqa: F401 (register their pages)
