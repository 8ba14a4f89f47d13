from django.db.models import Max, QuerySet

from core import locks


def next_number(earlier: QuerySet, field: str = "version") -> int:
    """The next free number. Call it inside the transaction that stores the new row."""
    locks.hold_until_commit(locks.Lock.VERSIONING)
    return int(earlier.aggregate(last=Max(field))["last"] or 0) + 1
