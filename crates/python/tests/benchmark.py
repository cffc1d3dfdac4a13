"""Times the passing of a million triangles as arrays, as text RIB and as binary RIB."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import tomales

SIDE = 708
RUNS = 5

y, x = np.meshgrid(np.linspace(-1, 1, SIDE + 1), np.linspace(-1, 1, SIDE + 1), indexing="ij")
points = np.dstack([x, y, 3 + 0.1 * np.sin(10 * x + 10) * np.cos(7 * y + 7)])
first = np.arange((SIDE + 1) * SIDE).reshape(SIDE, -1)[:, :-1].ravel()
faces = first[:, None, None] + np.array([[0, SIDE + 2, SIDE + 1], [0, SIDE + 2, 1]])
counts = np.full(2 * SIDE**2, 3)


def arrays(ri: tomales.Ri) -> None:
    ri.PointsPolygons(counts, faces, P=points)


def measure(name: str, give: Callable[[tomales.Ri], None]) -> tomales.Image:
    times = []
    for _ in range(RUNS):
        with tomales.Ri(size=(256, 256)) as ri, ri.WorldBlock():
            start = time.perf_counter()
            give(ri)
            times.append(time.perf_counter() - start)
    print(f"{name}: {1000 * min(times):.0f} ms")
    return ri.image


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    with tomales.Ri(rib="text.rib") as writer:
        arrays(writer)
    command = Path(sys.executable).with_name("tomales")
    subprocess.run([command, "convert", "text.rib", "binary.rib", "--binary"], check=True)
    image = measure("arrays", arrays)
    assert np.array_equal(image, measure("text RIB", lambda ri: ri.ReadArchive("text.rib")))
    assert np.array_equal(image, measure("binary RIB", lambda ri: ri.ReadArchive("binary.rib")))
