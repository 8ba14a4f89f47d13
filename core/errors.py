from collections.abc import Callable
from typing import TypeVar

Given = TypeVar("Given")
Answer = TypeVar("Answer")


class Refusal(Exception):
    """Something the user can put right. Every interface shows its message, one plain sentence, as it is."""


def attempted(work: Callable[[Given], Answer], given: Given) -> Answer | Refusal:
    """The answer, or why there is none."""
    try:
        return work(given)
    except Refusal as refusal:
        return Refusal(str(refusal))  # without the traceback, which would keep its frames alive
