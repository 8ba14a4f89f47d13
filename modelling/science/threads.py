"""Small calculations run on one thread.

They gain little from more, and while other work holds a core their threads wait for each other at every step, which
makes them ten to a hundred times slower.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> Any:
    # SciPy brings a BLAS of its own, and a controller knows only the libraries that are loaded.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()


def blas(*, small: bool) -> AbstractContextManager:
    return _controller().limit(limits=1 if small else None, user_api="blas")


@contextmanager
def torch_threads(*, small: bool) -> Iterator[None]:
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1 if small else before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
