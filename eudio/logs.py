"""Keeps the logs from filling the disk."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

LARGEST_BYTES, KEPT = 10**7, 3


def rotate(folder: Path) -> None:
    """A log is copied and then emptied, since its process keeps it open. A line written in between is lost."""
    for log in folder.glob("*.log"):
        with suppress(OSError):
            if log.stat().st_size > LARGEST_BYTES:
                for number in range(KEPT - 1, 0, -1):
                    with suppress(FileNotFoundError):
                        Path(f"{log}.{number}").replace(f"{log}.{number + 1}")
                try:
                    shutil.copyfile(log, f"{log}.1")
                finally:
                    os.truncate(log, 0)
