"""Larches and spruces above the mist: `python examples/forest/forest.py` writes forest.png.

Units are metres, with y up.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import tomales

Floats = NDArray[np.float64]
HERE = Path(__file__).parent
random = np.random.default_rng(1)

# Each hill's x, z, height, and half widths in x and z.
HILLS = [(150, 400, 114, 190, 110), (-260, 800, 105, 260, 140), (330, 1200, 165, 340, 190),
         (-420, 1900, 140, 520, 240), (700, 2700, 250, 800, 330), (-900, 4200, 210, 1100, 500),
         (1100, 6500, 510, 1500, 800), (-1500, 9000, 500, 1800, 900)]  # fmt: skip


def ground(x: Floats, z: Floats) -> Floats:
    height = np.zeros_like(x)
    for cx, cz, top, wide, deep in HILLS:
        u, v = (x - cx) / wide, (z - cz) / deep
        crags = sum((0.6 - abs(np.sin(k * (u + 0.4 * v) + cz))) * 0.3 / k for k in (2.3, 5.1, 11.7, 23))
        height += top * np.exp(-u * u - v * v) * (1 + crags)
    return height - 30


def tree(ri: tomales.Ri, boughs: int, twigs: int) -> None:
    """A conifer of height 1. Each twig is one tapering stroke that hangs from a bough."""
    level = np.linspace(0.12, 0.99, boughs)[:, None]
    angle = 2.4 * np.arange(boughs)[:, None]
    length = (0.2 * (1 - level) ** 0.85 + 0.008) * random.uniform(0.6, 1.1, (boughs, 1))
    out = length * np.linspace(0.15, 1, twigs)
    roots = np.dstack([out * np.cos(angle), level - 0.6 * out + 2 * out**2, out * np.sin(angle)])
    turn = angle + random.normal(0, 0.9, out.shape)
    way = np.dstack([np.cos(turn), random.normal(-0.3, 0.3, out.shape), np.sin(turn)])
    strokes = np.dstack([roots, roots + (0.014 + 0.2 * length[..., None]) * way])
    width = 0.4 / np.sqrt(out.size)
    ri.Curves("linear", [2] * out.size, "nonperiodic", P=strokes, width=[width, 0.2 * width] * out.size)
    ri.Curves("linear", [2], "nonperiodic", P=[0, 0, 0, 0, 1.03, 0], width=[0.02, 0.003])


def describe(ri: tomales.Ri) -> None:
    ri.Display("forest.png", "file", "rgb")
    ri.Format(1280, 720, 1)
    ri.PixelSamples(4, 4)
    ri.Exposure(1, 2.2)
    ri.Option("searchpath", shader=f"{HERE}:{HERE.parent}")
    ri.Imager("film", exposure=1.3)
    ri.Projection("perspective", fov=24)
    ri.Rotate(-7, 1, 0, 0)
    ri.Translate(0, -150, 0)
    with ri.WorldBlock():
        ri.Surface("dawn")
        ri.Disk(20000, 30000, 360)

        ri.LightSource("ambientlight", lightcolor=(0.3, 0.33, 0.45))
        ri.Attribute("light", shadows="on")
        ri.LightSource("distantlight", from_=(-1, 0.35, 0.36), to=(0, 0, 0), lightcolor=(4.4, 3.3, 1.7))
        ri.Atmosphere("mist")
        ri.Surface("matte")
        ri.Color(0.02, 0.022, 0.01)
        z, across = np.meshgrid(np.geomspace(150, 12000, 200), np.linspace(-0.6, 0.5, 200))
        land = np.dstack([across * z, ground(across * z, z), z])
        ri.PatchMesh("bilinear", 200, "nonperiodic", 200, "nonperiodic", P=land)

        # Three trees for the foreground, and three of fewer, broader strokes for the distance.
        kinds = []
        for boughs, twigs in 3 * [(170, 12)] + 3 * [(45, 3)]:
            with ri.ObjectBlock() as handle:
                tree(ri, boughs, twigs)
            kinds.append(handle)

        ri.Surface("needles")
        count = 70_000
        z = 200 + 2800 * random.uniform(0, 1, count) ** 0.6
        x = z * random.uniform(-0.5, 0.42, count)
        larch = np.sin(x / 37 + 2 * np.sin(z / 61)) + random.normal(0, 0.8, count) > 0.1
        gold = np.array((0.7, 0.28, 0.02)) * random.uniform((0.9, 0.7, 1), (1.1, 1.2, 1), (count, 3))
        colors = np.where(larch[:, None], gold, (0.025, 0.06, 0.03))
        for index, place in enumerate(np.stack([x, ground(x, z), z], axis=1)):
            with ri.AttributeBlock():
                ri.Color(colors[index])
                ri.Translate(place)
                ri.Rotate(137.5 * index % 360, 0, 1, 0)
                ri.Scale([random.uniform(15, 28)] * 3)
                ri.ObjectInstance(kinds[index % 3 + (3 if place[2] > 950 else 0)])


if __name__ == "__main__":
    with tomales.Ri() as ri:
        describe(ri)
