"""Named arrays as bytes, in the safetensors format."""

from collections.abc import Mapping

import numpy as np
from safetensors.numpy import save


def to_bytes(arrays: Mapping[str, np.ndarray]) -> bytes:
    """safetensors copies an array's memory as it lies, which scrambles one that is not in row order."""
    return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
