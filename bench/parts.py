"""The pieces of RIB that the benchmark scenes are made of."""

import colorsys
import math
import random
from collections.abc import Iterable, Iterator

Vec = tuple[float, float, float]
Lines = Iterator[str]


def array(values: Iterable[float]) -> str:
    return "[" + " ".join(f"{v:.5g}" if isinstance(v, float) else str(v) for v in values) + "]"


def flat(points: Iterable[Iterable[float]]) -> str:
    return array(c for p in points for c in p)


def tint(rng: random.Random) -> str:
    return "Color " + array(colorsys.hsv_to_rgb(rng.random(), 0.55, 0.9))


def look(eye: Vec, at: Vec) -> str:
    dx, dy, dz = (a - e for a, e in zip(at, eye, strict=True))
    pitch = math.degrees(math.atan2(dy, math.hypot(dx, dz)))
    yaw = math.degrees(math.atan2(dx, dz))
    return f"Rotate {pitch:.4f} 1 0 0\nRotate {-yaw:.4f} 0 1 0\nTranslate {-eye[0]} {-eye[1]} {-eye[2]}"


def camera(name: str, eye: Vec, at: Vec, samples: int = 4, extra: str = "", size: str = "1280 720") -> str:
    return f"""Display "{name}.tif" "file" "rgba"
Format {size} 1
PixelSamples {samples} {samples}
PixelFilter "gaussian" 2 2
Quantize "rgba" 255 0 255 0
ShadingRate 1
ShadingInterpolation "smooth"
Clipping 0.1 1000
{extra}
Projection "perspective" "fov" [35]
{look(eye, at)}
WorldBegin"""


LIGHTS = """LightSource "ambientlight" 1 "intensity" [0.15]
LightSource "distantlight" 2 "intensity" [0.9] "from" [-1 2 -1.5] "to" [0 0 0]
LightSource "distantlight" 3 "intensity" [0.3] "from" [2 0.5 -1] "to" [0 0 0]
LightSource "pointlight" 4 "intensity" [60] "from" [0 12 6]"""

TRACED = 'Attribute "visibility" "int specular" [1] "int diffuse" [1] "int transmission" [1]'


def ground(half: float, near: float) -> str:
    corners = [(-half, 0, half), (half, 0, half), (-half, 0, near), (half, 0, near)]
    return 'Patch "bilinear" "P" ' + flat(corners)


def placed(transform: str, *body: str) -> str:
    return "\n".join(["AttributeBegin", transform, *body, "AttributeEnd"])


def knot(rings: int, sides: int, rng: random.Random) -> tuple[list[Vec], list[Vec], list[list[int]]]:
    """A rippled (2, 3) torus knot: points, normals and quads."""
    phase = rng.uniform(0, math.tau)

    def spine(a: float) -> Vec:
        r = 2 + math.cos(3 * a)
        return (r * math.cos(2 * a), 1.2 * math.sin(3 * a), r * math.sin(2 * a))

    points, normals = [], []
    for i in range(rings):
        a = math.tau * i / rings
        c, ahead = spine(a), spine(a + 1e-4)
        step = math.dist(c, ahead)
        tx, ty, tz = ((q - p) / step for p, q in zip(c, ahead, strict=True))
        level = math.hypot(tx, tz)
        side = (tz / level, 0.0, -tx / level)
        up = (ty * side[2], tz * side[0] - tx * side[2], -ty * side[0])
        for j in range(sides):
            b = math.tau * j / sides
            nx, ny, nz = (math.cos(b) * s + math.sin(b) * u for s, u in zip(side, up, strict=True))
            r = 0.5 + 0.04 * math.sin(40 * a + phase) * math.cos(6 * b)
            points.append((c[0] + r * nx, c[1] + r * ny, c[2] + r * nz))
            normals.append((nx, ny, nz))
    quads = [
        [(i + di) % rings * sides + (j + dj) % sides for di, dj in ((0, 0), (0, 1), (1, 1), (1, 0))]
        for i in range(rings)
        for j in range(sides)
    ]
    return points, normals, quads


def triangle_knot(rings: int, sides: int, rng: random.Random) -> str:
    points, normals, quads = knot(rings, sides, rng)
    indices = (q[k] for q in quads for k in (0, 1, 2, 0, 2, 3))
    return f'PointsPolygons {array([3] * 2 * len(quads))} {array(indices)} "P" {flat(points)} "N" {flat(normals)}'


def vase(rng: random.Random) -> str:
    profile = [(rng.uniform(0.15, 0.5), 0.22 * k - 0.2) for k in range(8)]
    net = [
        (r * math.cos(math.tau * j / 8), y, r * math.sin(math.tau * j / 8))
        for r, y in profile
        for j in range(8)
    ]
    return (
        f'Basis "b-spline" 1 "b-spline" 1\nPatchMesh "bicubic" 8 "periodic" 8 "nonperiodic" "P" {flat(net)}'
    )


def shape(rng: random.Random) -> str:
    return rng.choice(
        [
            "Translate 0 0.45 0\nSphere 0.45 -0.45 0.45 360",
            "Translate 0 0.47 0\nTorus 0.33 0.14 0 360 360",
            "Rotate -90 1 0 0\nCone 1.1 0.4 360",
            vase(rng),
            vase(rng),
        ]
    )
