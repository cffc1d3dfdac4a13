"""A path-traced still life: `python examples/still_life/still_life.py` writes still_life.png.

With `--denoise` it needs Open Image Denoise. Units are decimetres, with y up and the table's top at y = 0.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

import tomales

HERE = Path(__file__).parent
random = np.random.default_rng(4)

# Outlines as pairs of radius and height, from the middle of the base upwards.
PEAR = "0 .06  .12 -.02  .36 .06  .43 .34  .3 .6  .17 .76  .15 .98  .05 1.06  0 1.01"
JUG = """0 0  .5 0  .56 0  .56 .07  .46 .12  .62 .25  1 .8  .98 1.35  .56 1.8  .36 2.1  .36 2.5  .52 2.85
         .56 2.9  .5 2.92  .32 2.5  .32 2.1  0 2"""
GOBLET = """0 .02  .38 0  .42 .01  .38 .04  .08 .07  .035 .2  .035 .4  .11 .47  .035 .54  .035 .75  .1 .85  .42 1
            .5 1.35  .41 1.8  .385 1.9  .37 1.9  .395 1.8  .482 1.35  .405 1.02  .1 .89  0 .89"""
WINE = "0 .88  .1 .88  .412 1.01  .48 1.27  .478 1.36  .478 1.36  .478 1.36  .45 1.35  .2 1.35  0 1.35"
DISH = "0 0  .7 0  .8 0  1.05 .16  1.35 .2  1.4 .23  1.35 .25  1.04 .21  .96 .19  .78 .05  .6 .05  0 .05"


def lathe(ri: tomales.Ri, outline: str, lumps: float = 0) -> None:
    """A subdivision surface whose cage is the outline at eight angles."""
    radius, height = np.array(outline.split(), float).reshape(-1, 2).T
    angle = np.arange(8) * np.pi / 4
    rings = radius[1:-1, None] * random.normal(1, lumps, (len(radius) - 2, 8))
    cage = np.dstack([rings * np.cos(angle), np.repeat(height[1:-1, None], 8, 1), rings * np.sin(angle)])
    points = [*cage.reshape(-1, 3), (0, height[0], 0), (0, height[-1], 0)]
    bottom, last = rings.size, rings.size - 8
    sides = [(ring + i, ring + (i + 1) % 8) for ring in range(0, last, 8) for i in range(8)]
    faces = [(a, a + 8, b + 8, b) for a, b in sides]
    faces += [(bottom, i, i + 1, (i + 2) % 8) for i in range(0, 8, 2)]
    faces += [(bottom + 1, last + (i + 2) % 8, last + i + 1, last + i) for i in range(0, 8, 2)]
    ri.SubdivisionMesh("catmull-clark", [4] * len(faces), faces, P=points)


def cloth(ri: tomales.Ri) -> None:
    """A napkin that lies in folds and hangs over the table's edge, which is at z = -2."""
    along, across = np.mgrid[-3.2:2:48j, -1:1:64j]
    phase = 12 * across + 1.5 * np.sin(1.7 * along + 3 * across) + 1.6 * np.sin(5 * across + 1)
    folds = (0.015 + 0.08 * np.clip(along + 1.5, 0, 2) / 2) * (1 + np.sin(phase)) + 0.02
    turn = np.clip(along / 0.25, 0, np.pi / 2)
    x = 0.6 + across * (1.35 - 0.12 * along) + 0.07 * np.cos(phase) + 0.15 * np.minimum(along, 0)
    y = (0.1 + folds) * np.cos(turn) - 0.1 - np.maximum(along - 0.39, 0)
    z = -1.93 - np.minimum(along, 0) - (0.1 + folds) * np.sin(turn)
    ri.Basis("b-spline", 1, "b-spline", 1)
    ri.PatchMesh("bicubic", 64, "nonperiodic", 48, "nonperiodic", P=np.dstack([x, y, z]))


def describe(ri: tomales.Ri) -> None:
    @contextmanager
    def at(x: float, y: float, z: float) -> Iterator[None]:
        with ri.AttributeBlock():
            ri.Translate(x, y, z)
            yield

    def mottle(dark: ArrayLike, light: ArrayLike, size: float, stretch: float = 1) -> dict[str, str]:
        ri.Pattern("mottle", "mottle", {"color dark": dark, "color light": light}, size=size, stretch=stretch)
        return {"reference color reflectance": "mottle"}

    ri.Display("still_life.png", "file", "rgb")
    ri.Format(960, 540, 1)
    ri.PixelSamples(8, 6)
    ri.Integrator("path", "paths", {"int maxdepth": 12})
    ri.Option("searchpath", shader=f"{HERE}:{HERE.parent}")
    ri.Imager("film", exposure=1.9)
    ri.Projection("perspective", fov=17.5)
    ri.DepthOfField(1, 0.16, 14)
    ri.Translate(0, 0, 15)
    ri.Rotate(-10, 1, 0, 0)
    ri.Translate(0, -1.1, 0)
    with ri.WorldBlock():
        # A window of four panes on the left, and a dim room.
        ri.Light("environment", "room", {"color radiance": (0.13, 0.13, 0.15)})
        with at(-8, 6, -4.5):
            ri.Rotate(62, 0, 1, 0)
            ri.Scale(1.3, 1.2, 1)
            ri.Light("area", "window", {"color radiance": (14, 12.2, 9.6), "int twosided": 1})
            for x, y in (-1.9, -2.4), (0.1, -2.4), (-1.9, 0.1), (0.1, 0.1):
                ri.Polygon(P=[x, y, 0, x + 1.8, y, 0, x + 1.8, y + 2.3, 0, x, y + 2.3, 0])

        ri.Bxdf("diffuse", "wall", mottle((0.03, 0.05, 0.052), (0.05, 0.075, 0.072), 1.5))
        ri.Polygon(P=[-12, -5, 3, 12, -5, 3, 12, 9, 3, -12, 9, 3])
        grain = mottle((0.03, 0.011, 0.004), (0.14, 0.06, 0.02), 0.2, stretch=14)
        ri.Bxdf("plastic", "oak", grain, {"float alpha": 0.16})
        section = [(0, 3), (0, -1.94), (-0.02, -1.98), (-0.06, -2), (-0.7, -2)]
        table = [(x, y, z) for y, z in section for x in (-9, 9)]
        ri.PatchMesh("bilinear", 2, "nonperiodic", 5, "nonperiodic", P=table)
        ri.Pattern("linen", "linen")
        ri.Bxdf("diffuse", "linen", {"reference color reflectance": "linen"})
        with ri.AttributeBlock():
            cloth(ri)

        with at(-1.55, 0, 0.7):
            ri.Pattern("hammered", "dents")
            dents: dict[str, str | float] = {"reference float bump": "dents", "float bumpscale": 0.012}
            ri.Bxdf("conductor", "copper", {"color specular": (0.85, 0.4, 0.22), "float alpha": 0.1}, dents)
            lathe(ri, JUG, lumps=0.006)
            ri.Translate(-0.62, 1.85, 0)
            ri.Scale(0.9, 1.05, 2)
            ri.Torus(0.62, 0.06, 0, 360, 360)

        with at(2.75, 0, -0.5):
            ri.Bxdf("dielectric", "glass")
            lathe(ri, GOBLET)
            ri.Bxdf("dielectric", "wine", {"float ior": 1.33, "color transmittance": (0.9, 0.16, 0.18)})
            lathe(ri, WINE)

        with at(0.65, 0.06, -0.1):
            ri.Bxdf("conductor", "pewter", {"color specular": (0.6, 0.6, 0.58), "float alpha": 0.18})
            lathe(ri, DISH)

        ri.Pattern("skin", "skin")
        pears = (0.15, 0.12, -0.15, 6, 20), (1, 0.13, 0.25, -10, 100), (-1.6, 0.46, -1.1, 98, 60)
        for x, y, z, lean, turn in pears:
            with at(x, y, z):
                ri.Rotate(lean, 0.2, 0, 1)
                ri.Rotate(turn, 0, 1, 0)
                ri.Scale(1.15, 1.15, 1.15)
                ri.Bxdf("plastic", "pear", {"reference color reflectance": "skin", "float alpha": 0.25})
                lathe(ri, PEAR, lumps=0.05)
                ri.Bxdf("diffuse", "stalk", {"color reflectance": (0.16, 0.085, 0.03)})
                stalk = [0, 0.95, 0, 0, 1.1, 0, 0.02, 1.2, 0, 0.1, 1.28, 0]
                ri.Curves("cubic", [4], "nonperiodic", P=stalk, width=[0.03, 0.04])

        # A bunch of grapes: each is tried at random in a cone, and kept if it touches no other.
        grapes = [np.array(stray) for stray in [(-1.25, 0.125, -1.7), (2.3, 0.125, -1.5)]]
        for share in random.uniform(0, 1, 3000):
            centre = (1.45 - 0.85 * share, 0.5 - 0.2 * share**2, -0.45 - 1.3 * share)
            grape = centre + random.uniform(-1, 1, 3) * (0.36 - 0.26 * share)
            if np.linalg.norm(grapes - grape, axis=1).min() > 0.22:
                grapes.append(grape)
        for grape in grapes:
            with at(*grape):
                tint = (random.uniform(0.02, 0.12), 0.012, 0.04)
                ri.Bxdf("plastic", "grape", {"color reflectance": tint, "float alpha": 0.17})
                ri.Sphere(0.125, -0.125, 0.125, 360)


if __name__ == "__main__":
    with tomales.Ri(denoise="--denoise" in sys.argv) as ri:
        describe(ri)
