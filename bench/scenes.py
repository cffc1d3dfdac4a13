"""Writes the benchmark's scenes, with their shaders and pictures, into a folder."""

import gzip
import random
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tifffile

import core
import wide
from parts import Lines

GENERATORS: dict[str, Callable[[random.Random], Lines]] = {
    generate.__name__: generate for generate in core.SCENES + wide.SCENES
}
# Other encodings of `city`.
ENCODINGS = {"gzip": "The city, compressed.", "binary": "The city, as binary RIB."}
CORE = [generate.__name__ for generate in core.SCENES]
WIDE = [generate.__name__ for generate in wide.SCENES] + list(ENCODINGS)
# The pictures that a scene reads: name and width.
PICTURES = {"subdiv": ("weave.tif", 1024), "textures": ("mural.tif", 8192)}


def describe(name: str) -> str:
    return (ENCODINGS.get(name) or GENERATORS[name].__doc__ or "").rstrip(".")


def write_weave(path: Path, size: int) -> None:
    wave = np.sin(np.arange(size, dtype=np.float32) * np.float32(2 * np.pi * 8 / size))
    both = np.outer(wave, wave)
    channels = [
        (190 + 60 * share).astype(np.uint8)
        for share in (both, 0.8 * both, 0.5 * np.broadcast_to(wave, both.shape))
    ]
    tifffile.imwrite(path, np.dstack(channels), photometric="rgb")


def write(name: str, seed: int, folder: Path, tomales: str) -> None:
    """Writes NAME.rib, which renders to NAME.tif. Another seed gives other geometry of the same kind."""
    shutil.copytree(Path(__file__).parent / "shaders", folder, dirs_exist_ok=True)
    if name in PICTURES:
        write_weave(folder / PICTURES[name][0], PICTURES[name][1])
    source = "city" if name in ENCODINGS else name
    text = "\n".join(GENERATORS[source](random.Random(f"{source}{seed}"))) + "\n"
    data, path = text.replace(f'"{source}.tif"', f'"{name}.tif"').encode(), folder / f"{name}.rib"
    if name == "binary":
        subprocess.run([tomales, "convert", "-", path, "--binary"], input=data, check=True)
    else:
        path.write_bytes(gzip.compress(data, 6) if name == "gzip" else data)
