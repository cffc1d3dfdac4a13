"""How time and memory grow with ten times the work, and shrink with more threads."""

import random
from collections.abc import Callable
from pathlib import Path

import core
import scenes
import wide
from parts import Lines
from timing import Run, measure

HEAD = """| Ten times the | From | Time | Memory |
|---|---|---:|---:|"""

# What there is more of, the scene with so many, and the smaller number.
GEOMETRY: list[tuple[str, Callable[[random.Random, int], Lines], int]] = [
    ("spheres", wide.molecule, 200_000),
    ("triangles", core.mesh, 400_000),
    ("curves", core.hair, 50_000),
    ("points", core.points, 500_000),
]
OPTIONS = [
    ("pixels", "1280x720", "--size", "4048x2277"),
    ("samples", "25", "--samples", "256"),
]


def row(what: str, start: str, small: Run, large: Run) -> str:
    return f"| {what} | {start} | {large.seconds / small.seconds:.1f}x | {large.megabytes / small.megabytes:.1f}x |"


def table(seed: int, tomales: str, threads: int, folder: Path) -> Lines:
    command = [tomales, "--threads", str(threads)]
    scenes.write("patches", seed, folder, tomales)
    yield HEAD
    for what, generate, count in GEOMETRY:
        runs = []
        for size in (count, 10 * count):
            (folder / "grown.rib").write_text("\n".join(generate(random.Random(seed), size)))
            runs.append(measure([*command, "grown.rib"], folder))
        yield row(what, f"{count:,}", *runs)
    for what, start, option, end in OPTIONS:
        yield row(
            what,
            start,
            *(measure([*command, "patches.rib", option, value], folder) for value in (start, end)),
        )
