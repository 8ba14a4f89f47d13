from eudio.admin import backups, first_steps, people  # noqa: F401
