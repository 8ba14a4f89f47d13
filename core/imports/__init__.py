"""The one pipeline of all importers: read, match columns, ask, preview, write, and undo."""

from core.imports.importer import IMPORTERS, Importer, RowOutcome, Status, register
from core.imports.pipeline import start, upload
from core.imports.previewing import Preview, preview
from core.imports.undoing import request_undo

__all__ = [
    "IMPORTERS", "Importer", "Preview", "RowOutcome", "Status", "preview", "register", "request_undo", "start",
    "upload",
]  # fmt: skip
