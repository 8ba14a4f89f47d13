"""The one pipeline of all importers: read, match columns, check, preview, write."""

from core.imports.importer import IMPORTERS, Importer, RowOutcome, Status, register
from core.imports.pipeline import Preview, preview, start, upload

__all__ = ["IMPORTERS", "Importer", "Preview", "RowOutcome", "Status", "preview", "register", "start", "upload"]
