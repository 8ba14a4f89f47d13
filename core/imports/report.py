"""What became of each row, kept on disk while a file loads."""

import csv
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import IO

from core import files
from core.imports.importer import RowOutcome, Status
from core.models import Import
from core.tables.rows import Row
from core.tables.writing import csv_line, unguard

HEADER = ("row", "status", "compound", "message", "place")
REASON = "reason for rejection"


class RowLog:
    def __init__(self, headings: Sequence[str]) -> None:
        self.headings = [heading for heading in headings if heading != REASON]
        self.counts: Counter[str] = Counter()
        self.first_error = ""
        self._outcomes = self._spool(HEADER)
        self._rejects = self._spool([*self.headings, REASON])

    def add(self, row: Row, outcome: RowOutcome) -> None:
        self.counts[outcome.status] += 1
        self._outcomes.write(
            csv_line((row.number, outcome.status, outcome.compound, outcome.message, row.place)).encode()
        )
        if outcome.status == Status.REJECTED:
            reason = f"{row.place}: {outcome.message}"
            self.first_error = self.first_error or reason
            self._rejects.write(csv_line([*(row.cells.get(heading) for heading in self.headings), reason]).encode())

    def mark_not_loaded(self) -> None:
        with self._outcomes as written:
            written.seek(0)
            self._outcomes = self._spool(HEADER)
            for number, status, _, message, place in islice(csv.reader(map(bytes.decode, written)), 1, None):
                rejected = status == Status.REJECTED
                line = (number, status, "", unguard(message)) if rejected else (number, Status.SKIPPED, "", "")
                self._outcomes.write(csv_line((*line, place)).encode())
        bad = self.counts[Status.REJECTED]
        self.counts = +Counter[str]({Status.REJECTED: bad, Status.SKIPPED: self.counts.total() - bad})

    def store(self, upload: Import) -> None:
        stem = Path(upload.file.name).stem
        with self._outcomes, self._rejects:
            upload.report = files.store(f"{stem}-report.csv", self._outcomes)
            upload.rejects = files.store(f"{stem}-rejected.csv", self._rejects) if self.first_error else None
        upload.counts = dict(self.counts)
        upload.save()

    @staticmethod
    def _spool(header: Sequence[str]) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (closed by store)
        file.write(csv_line(header).encode())
        return file
