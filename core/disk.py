"""Whether the disk under the home has room. PostgreSQL on another machine can only say so once it has none."""

import errno
import shutil

from django.conf import settings
from psycopg.errors import DiskFull

# The embedded PostgreSQL stops when it cannot write another 16 MB of its log.
LOW_BYTES, FULL_BYTES = 2 * 10**9, 10**8
IS_FULL = "The disk is full, so nothing was stored. Free some space, and try again: what was stored before is safe."


def free_bytes() -> int:
    return shutil.disk_usage(settings.HOME.path).free


def state() -> str:
    free = free_bytes()
    return "full" if free < FULL_BYTES else "low" if free < LOW_BYTES else "ok"


def warning() -> str:
    left = f"Only {free_bytes() / 10**6:,.0f} MB are free on the disk of {settings.HOME.path}."
    return "" if state() == "ok" else f"{left} Once it is full, nothing can be stored."


def is_full_behind(error: BaseException | None) -> bool:
    """Whether a full disk is the likely cause of this error."""
    while error:
        if isinstance(error, DiskFull) or (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)):
            return True
        error = error.__cause__ or error.__context__
    return state() == "full"
