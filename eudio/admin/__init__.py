from eudio.admin import people  # noqa: F401
