"""Renders the RIB file that is named, or else 200,000 spheres call by call. With `--rib`, writes those calls."""

import sys

import tomales


def spheres(ri: tomales.Ri) -> None:
    ri.Display("calls.tif", "file", "rgba")
    ri.ScreenWindow(0, 400, 0, 300)
    with ri.WorldBlock():
        for i in range(200_000):
            ri.TransformBegin()
            ri.Translate(i % 400, i // 400 % 250, 1 + i // 100_000)
            ri.Sphere(0.5, -0.5, 0.5, 360)
            ri.TransformEnd()


if sys.argv[1:] in ([], ["--rib"]):
    with tomales.Ri(rib="calls.rib") if sys.argv[1:] else tomales.Ri() as stream:
        spheres(stream)
else:
    tomales.render(sys.argv[1], output="python.tif")
