from core.models.files import FileChunk, Import, StoredFile
from core.models.jobs import Job, Pulse
from core.models.tokens import Token

__all__ = ["FileChunk", "Import", "Job", "Pulse", "StoredFile", "Token"]
