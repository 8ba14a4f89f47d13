from core.models.files import FileChunk, Import, StoredFile
from core.models.jobs import Job, Parcel, Pulse
from core.models.receipts import Receipt
from core.models.tokens import Token

__all__ = ["FileChunk", "Import", "Job", "Parcel", "Pulse", "Receipt", "StoredFile", "Token"]
