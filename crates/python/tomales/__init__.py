"""Tomales, a fast RenderMan-compatible renderer.

`render` turns a scene file into an `Image`, and `Ri` builds a scene call by call.
"""

from ._image import Image, SceneWarning
from ._native import VERSION as __version__
from ._options import Options
from ._results import Error
from ._ri import Ri, render, render_frames

__all__ = ["Error", "Image", "Options", "Ri", "SceneWarning", "__version__", "render", "render_frames"]
