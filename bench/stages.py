"""What each stage of the Reyes hider costs on one thread: on a single patch, and in ordinary scenes."""

import json
import subprocess
from pathlib import Path
from typing import Any

import scenes
from parts import LIGHTS, Lines, camera, flat

SCENES = ("patches", "terrain", "mesh", "hair")
PIXELS = 1280 * 720
# The stage, its name in the statistics, and what its time is divided by.
STAGES = (
    ("Split, dice and displace, a micropolygon", "split,_dice_and_displace", "micropolygons"),
    ("Bust, a micropolygon", "bust", "micropolygons"),
    ("Shade, a point", "shade", "points_shaded"),
    ("Sample, a micropolygon", "sample", "micropolygons"),
    ("Filter and write, a pixel", "filter_and_write", None),
)


def one_patch() -> Lines:
    """One gently curved patch that fills the frame: full grids of square micropolygons, with nothing hidden."""
    net = [
        (4.1 * (u / 1.5 - 1), 2.3 * (v / 1.5 - 1), 0.2 * ((u + v) % 2)) for v in range(4) for u in range(4)
    ]
    yield from (camera("patch", (0, 0, -7), (0, 0, 0)), LIGHTS, 'Surface "glossy"')
    yield from (f'Patch "bicubic" "P" {flat(net)}', "WorldEnd")


def statistics(scene: str, tomales: str, folder: Path) -> Any:
    """Those of the quickest of three runs."""
    frames = []
    for _ in range(3):
        subprocess.run(
            [tomales, "--threads", "1", f"{scene}.rib", "--stats-json", "stats.json"], cwd=folder, check=True
        )
        frames += json.loads((folder / "stats.json").read_text())["frames"]
    return min(frames, key=lambda frame: frame["seconds"])


def table(seed: int, tomales: str, folder: Path) -> Lines:
    for scene in SCENES:
        scenes.write(scene, seed, folder, tomales)
    (folder / "patch.rib").write_text("\n".join(one_patch()))
    frames = [statistics(scene, tomales, folder) for scene in ("patch", *SCENES)]
    yield "| Nanoseconds | One patch | " + " | ".join(f"`{scene}`" for scene in SCENES) + " |"
    yield "|---|" + "---:|" * len(frames)
    for title, stage, unit in STAGES:
        costs = (
            1e9 * frame["stages"][stage] / (frame["counters"][unit] if unit else PIXELS) for frame in frames
        )
        yield f"| {title} | " + " | ".join(f"{cost:.0f}" for cost in costs) + " |"
