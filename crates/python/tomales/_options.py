"""The render options, which are those of the command line."""

import ctypes
import os
from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

from . import _native

Path: TypeAlias = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Each overrides what the scene says, as the command's option of that name does."""

    output: Path
    size: tuple[int, int]
    crop: tuple[float, float, float, float]
    frames: int | tuple[int, int]
    samples: int
    shading_rate: float
    brightness: float
    seed: int
    hider: Literal["reyes", "raytrace", "path"]
    accel: Literal["bvh", "kd", "octree", "grid"]
    max_depth: int
    min_weight: float
    time_limit: float
    checkpoint: Path
    denoise: bool
    points: Literal["particle", "disk", "square", "sphere", "splat"]
    lod: Literal["discrete", "blend", "fade", "geomorph", "off"]
    lod_error: float
    occlusion_threshold: float
    explain: Literal["grids", "size", "depth", "culled", "detail", "cost"]
    threads: int
    memory: str
    shader_path: Path | Sequence[Path]
    texture_path: Path | Sequence[Path]
    archive_path: Path | Sequence[Path]
    allow_exec: bool
    allow_write: Path | Sequence[Path]


_SEPARATORS = {"size": "x", "crop": ",", "frames": "-"}


def words(options: Options) -> list[str]:
    found = []
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise TypeError(f"there is no option {name!r}")
        flag = "--" + name.replace("_", "-")
        if value is None or isinstance(value, bool):
            found += [flag] if value else []
            continue
        parts = value if isinstance(value, list | tuple) else [value]
        texts = [os.fspath(part) if isinstance(part, os.PathLike) else str(part) for part in parts]
        texts = [_SEPARATORS[name].join(texts)] if name in _SEPARATORS else texts
        found += [f"{flag}={text}" for text in texts]
    if options.get("allow_exec"):
        export_c_binding()
    return found


def export_c_binding() -> None:
    """Lets the libraries of `DynamicLoad` find the Ri functions, which Python loaded privately."""
    ctypes.CDLL(_native.__file__, ctypes.RTLD_GLOBAL)
