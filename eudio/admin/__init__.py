from eudio.admin import backups, people  # noqa: F401
