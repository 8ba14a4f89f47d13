from collections.abc import Sequence


def listed(names: Sequence[object], most: int) -> str:
    """The first names, as in `a, b and 3 more`."""
    first = ", ".join(map(str, names[:most]))
    return f"{first} and {len(names) - most:,} more" if len(names) > most else first
