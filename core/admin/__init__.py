from core.admin import imports, jobs  # noqa: F401 (register their pages)
