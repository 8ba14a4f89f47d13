"""How large a file may be. Each limit lies far above what a lab brings."""

from core.errors import Refusal

LARGEST_TEXT_MB = 10_000
LARGEST_WORKBOOK_MB = 2000
# Real tables shrink to a tenth or a fiftieth. A small file may shrink by any factor.
HIGHEST_COMPRESSION = 150
ANY_COMPRESSION_MB = 50
LONGEST_RECORD = 1_000_000
MOST_COLUMNS = 10_000
MOST_ROWS = 20_000_000
# A sheet that is formatted to its end saves a million of them.
MOST_EMPTY_LINES = 2_000_000


def check_unpacked(name: str, packed: int, unpacked: int, largest_mb: int) -> None:
    if unpacked > largest_mb * 10**6:
        raise Refusal(f"{name} unpacks to more than {largest_mb:,} MB: split it.")
    if unpacked > max(ANY_COMPRESSION_MB * 10**6, HIGHEST_COMPRESSION * packed):
        raise Refusal(f"{name} unpacks to more than {HIGHEST_COMPRESSION} times its size, which no real table does.")


def check_empty_lines(name: str, empty: int, total: int) -> None:
    if empty > max(MOST_EMPTY_LINES, 0.9 * total):
        raise Refusal(f"{name} has more than {MOST_EMPTY_LINES:,} empty lines.")
