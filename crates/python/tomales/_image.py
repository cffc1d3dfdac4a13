"""Rendered images."""

import warnings
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native


class SceneWarning(UserWarning):
    """The image is still what the scene asked for."""


class Image:
    """One display of one frame. `numpy.asarray` takes it, and a notebook shows it."""

    def __init__(self, native: _native.Image) -> None:
        self._native = native
        left, top, self.width, self.height = native.window()
        #: Where a crop's first pixel lies in the whole frame.
        self.origin = (left, top)
        self.name = native.name()
        #: As an EXR file calls them: `R`, `G`, `B`, `A`, `Z`, or `N.X` for a variable.
        self.channels = tuple(native.channels())

    @cached_property
    def pixels(self) -> NDArray[np.float32]:
        """Linear, premultiplied floats by row, column and channel. Read-only."""
        array = np.empty((self.height, self.width, len(self.channels)), np.float32)
        self._native.copy_to(array)
        array.flags.writeable = False
        return array

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a .tif, .png, .exr, .jpg or .bmp file, with the scene's gamma and quantiser."""
        for warning in self._native.save(path):
            warnings.warn(warning, SceneWarning, stacklevel=2)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)

    def __repr__(self) -> str:
        return f"<tomales.Image {self.width}x{self.height} {' '.join(self.channels)}>"

    def _repr_png_(self) -> bytes | None:
        if len(set(self.channels) - {"Z"}) not in range(1, 5):
            return None
        with TemporaryDirectory() as folder:
            path = Path(folder, "image.png")
            self._native.save(path)
            return path.read_bytes()
