"""Whether two renderers made the same picture. They never agree bit for bit, so blocks of pixels are compared."""

from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray

BLOCK = 4
# In 8-bit steps: the most for the mean block, and the most for all but one block in thirty.
MEAN_ERROR, LARGE_ERROR = 3, 24


def block_means(path: Path) -> NDArray[np.float32]:
    image = np.atleast_3d(tifffile.imread(path, key=0))
    rows, columns = image.shape[0] // BLOCK, image.shape[1] // BLOCK
    blocks = image[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns, BLOCK, -1)
    return np.asarray(blocks.sum(axis=(1, 3), dtype=np.float32) / BLOCK**2)


def agree(first: Path, second: Path, uses_noise: bool) -> bool:
    """`noise()` differs between renderers, so pictures that use it need only be about as bright."""
    try:
        ours, theirs = block_means(first), block_means(second)
    except (OSError, ValueError, IndexError):
        return False
    if ours.shape != theirs.shape:
        return False
    if uses_noise:
        return bool(abs(theirs.mean() / ours.mean() - 1) < 0.15)
    error = np.abs(ours - theirs)
    return bool(error.mean() <= MEAN_ERROR and (error.max(axis=2) > LARGE_ERROR).mean() <= 1 / 30)
