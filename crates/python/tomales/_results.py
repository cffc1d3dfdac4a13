"""What the renderer has to say becomes warnings and exceptions."""

import warnings

from ._image import Image, SceneWarning


class Error(Exception):
    """Something is missing from the image, or there is none."""

    def __init__(self, message: str, frames: list[list[Image]] | None = None) -> None:
        super().__init__(message)
        #: The images of each frame that was rendered nevertheless.
        self.frames = frames or []


def report(frames: list[list[Image]], errors: list[str], cautions: list[str], stacklevel: int) -> None:
    for caution in cautions:
        warnings.warn(caution.removeprefix("warning: "), SceneWarning, stacklevel=stacklevel + 1)
    if errors:
        raise Error("\n".join(errors).removeprefix("error: "), frames)
