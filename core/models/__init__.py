from core.models.files import FileChunk, Import, StoredFile
from core.models.jobs import Heartbeat, Job, JobArrays
from core.models.receipts import Receipt
from core.models.tokens import Token

__all__ = ["FileChunk", "Heartbeat", "Import", "Job", "JobArrays", "Receipt", "StoredFile", "Token"]
