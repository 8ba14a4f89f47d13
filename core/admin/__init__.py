from core.admin import imports, jobs, tokens  # noqa: F401 (register their pages)
