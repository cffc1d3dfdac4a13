"""Scenes at the edges of what people render: tiny and vast frames, extreme settings, rarer primitives."""

import math
import random

from parts import LIGHTS, Lines, array, camera, flat, ground, placed, shape, tint


def field(rng: random.Random, side: int = 20) -> Lines:
    """Ground, and a square of objects on it."""
    yield ground(40, -12)
    for i in range(side * side):
        yield placed(f"Translate {i % side - side / 2 + 0.5} 0 {i // side - 8}", tint(rng), shape(rng))


def over_field(name: str, samples: int = 4, extra: str = "", size: str = "1280 720") -> str:
    return camera(name, (0, 7, -16), (0, 0, -3), samples, extra, size)


def plain_field(rng: random.Random, head: str) -> Lines:
    yield from (head, LIGHTS, 'Surface "glossy"', *field(rng), "WorldEnd")


def thumbnail(rng: random.Random) -> Lines:
    """One sphere at 64x64: starting up, and compiling a shader."""
    yield from (camera("thumbnail", (0, 0, -4), (0, 0, 0), size="64 64"), LIGHTS, 'Surface "glossy"')
    yield from (tint(rng), "Sphere 1 -1 1 360", "WorldEnd")


def poster(rng: random.Random) -> Lines:
    """15360x8640 pixels at 2x2 samples."""
    return plain_field(rng, over_field("poster", 2, size="15360 8640"))


def samples1(rng: random.Random) -> Lines:
    """One sample a pixel."""
    return plain_field(rng, over_field("samples1", 1, 'Hider "hidden" "int jitter" [0]'))


def samples16(rng: random.Random) -> Lines:
    """16x16 samples a pixel."""
    return plain_field(rng, over_field("samples16", 16, size="640 360"))


def fine(rng: random.Random) -> Lines:
    """A shading rate of 0.25."""
    return plain_field(rng, over_field("fine", extra="ShadingRate 0.25"))


def coarse(rng: random.Random) -> Lines:
    """A shading rate of 16."""
    return plain_field(rng, over_field("coarse", extra="ShadingRate 16"))


def lights(rng: random.Random) -> Lines:
    """A hundred point and spot lights."""
    yield over_field("lights", size="960 540")
    for i in range(100):
        x, z = rng.uniform(-10, 10), rng.uniform(-8, 10)
        common = f'{i + 1} "lightcolor" {tint(rng)[6:]} "from" {array((x, 3.0, z))}'
        if i % 2:
            yield f'LightSource "pointlight" {common} "intensity" [1]'
        else:
            yield f'LightSource "spotlight" {common} "to" {array((x, 0.0, z))} "intensity" [4]'
    yield from ('Surface "glossy"', *field(rng), "WorldEnd")


def materials(rng: random.Random) -> Lines:
    """1,024 instances of a shader, each with its own values."""
    yield from (over_field("materials"), LIGHTS)
    for body in field(rng, 32):
        values = f'"float Kd" [{rng.uniform(0.4, 0.9):.4f}] "float shine" [{rng.uniform(10, 90):.3f}]'
        yield from (f'Surface "glossy" {values}', body)
    yield "WorldEnd"


def molecule(rng: random.Random, count: int = 200_000) -> Lines:
    """200,000 separate spheres, as VMD writes them."""
    yield from (camera("molecule", (0, 0, -150), (0, 0, 0), 2, size="1024 1024"), LIGHTS)
    yield 'Surface "glossy"'
    colours = [tint(rng) for _ in range(4)]
    for _ in range(count // 400):
        at = [rng.gauss(0, 1) for _ in range(3)]
        radius = 36 * rng.random() ** 0.2 / math.hypot(*at)
        at = [radius * c for c in at]
        for _ in range(400):
            at = [c + rng.gauss(0, 0.25) for c in at]
            r = rng.choice((0.3, 0.38, 0.42))
            yield f"TransformBegin\n  {rng.choice(colours)}\n  Translate {array(at)[1:-1]}"
            yield f"  Sphere {r} {-r} {r} 360\nTransformEnd"
    yield "WorldEnd"


def textures(rng: random.Random) -> Lines:
    """An 8192x8192 picture made into a texture, and seen from near and far."""
    yield 'MakeTexture "mural.tif" "mural.tex" "periodic" "periodic" "box" 1 1'
    yield from (
        over_field("textures"),
        LIGHTS,
        'Surface "glossy" "string map" ["mural.tex"] "float repeat" [3]',
    )
    yield from (*field(rng), "WorldEnd")


def trimmed(rng: random.Random) -> Lines:
    """400 bicubic NURBS, each with a round outline and four round holes."""
    yield from (over_field("trimmed"), LIGHTS, 'Surface "glossy"', ground(40, -12))
    square = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0)]
    circles = [(0.5, 0.5, 0.48, 1)] + [(u, v, 0.1, -1) for u in (0.33, 0.67) for v in (0.33, 0.67)]
    weights = [math.sqrt(0.5) if k % 2 else 1.0 for k in range(9)]
    us = [w * (u + r * x) for u, _, r, _ in circles for (x, _), w in zip(square, weights, strict=True)]
    vs = [
        w * (v + r * y * way) for _, v, r, way in circles for (_, y), w in zip(square, weights, strict=True)
    ]
    knots = array([0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4] * 5)
    head = f"{array([1] * 5)} {array([3] * 5)} {knots} {array([0] * 5)} {array([4] * 5)} {array([9] * 5)}"
    trim = f"TrimCurve {head} {array(us)} {array(vs)} {array(weights * 5)}"
    way = "6 4 [0 0 0 0 0.33 0.67 1 1 1 1] 0 1"
    for i in range(400):
        net = [
            (0.24 * a - 0.6, 0.2 + 0.15 * b + rng.uniform(0, 0.3), 0.2 * b)
            for b in range(6)
            for a in range(6)
        ]
        yield placed(
            f"Translate {i % 20 - 9.5} 0 {i // 20 - 8}",
            tint(rng),
            trim,
            f'NuPatch {way} {way} "P" {flat(net)}',
        )
    yield "WorldEnd"


def solids(rng: random.Random) -> Lines:
    """400 balls, each less two others."""
    yield from (over_field("solids"), LIGHTS, 'Surface "glossy"', ground(40, -12))
    for i in range(400):
        balls = [((0.0, 0.0, 0.0), 0.48)]
        balls += [((rng.uniform(-0.4, 0.4), rng.uniform(0, 0.4), -0.25), 0.28) for _ in range(2)]
        spheres = [
            placed(f"Translate {array(at)[1:-1]}", tint(rng), f"Sphere {r} {-r} {r} 360") for at, r in balls
        ]
        leaves = [f'SolidBegin "primitive"\n{sphere}\nSolidEnd' for sphere in spheres]
        yield placed(
            f"Translate {i % 20 - 9.5} 0.5 {i // 20 - 8}", 'SolidBegin "difference"', *leaves, "SolidEnd"
        )
    yield "WorldEnd"


def blobbies(rng: random.Random) -> Lines:
    """One blobby of 300 ellipsoids."""
    yield from (
        camera("blobbies", (0, 0, -14), (0, 0, 0), size="640 360"),
        LIGHTS,
        'Surface "glossy"',
        tint(rng),
    )
    code = [word for i in range(300) for word in (1001, 16 * i)] + [0, 300, *range(300)]
    matrices: list[float] = []
    for _ in range(300):
        r, at = rng.uniform(0.5, 0.9), (rng.uniform(-6, 6), rng.uniform(-3, 3), rng.uniform(-1, 1))
        matrices += [r, 0, 0, 0, 0, r, 0, 0, 0, 0, r, 0, *at, 1]
    yield from (f'Blobby 300 {array(code)} {array(matrices)} [""]', "WorldEnd")


def deforming(rng: random.Random) -> Lines:
    """Sixty flags that flap while the shutter is open."""
    yield from (over_field("deforming", extra="Shutter 0 1", size="960 540"), LIGHTS, 'Surface "glossy"')
    yield from (ground(40, -12), 'Basis "b-spline" 1 "b-spline" 1')
    for i in range(60):
        phase = rng.uniform(0, math.tau)
        keys = [
            'PatchMesh "bicubic" 10 "nonperiodic" 6 "nonperiodic" "P" '
            + flat(
                (0.25 * a, 0.4 * b + 0.03 * a * math.cos(a + time), 0.05 * a * math.sin(a + time))
                for b in range(6)
                for a in range(10)
            )
            for time in (phase, phase + 0.7)
        ]
        at = f"Translate {i % 10 * 2 - 11} 0 {i // 10 * 2.5 - 7}"
        yield placed(at, tint(rng), "MotionBegin [0 1]", *keys, "MotionEnd")
    yield "WorldEnd"


def frames(rng: random.Random) -> Lines:
    """200 frames of 160x120 in one file."""
    objects = [placed(f"Translate {i % 4 - 1.5} 0 {i // 4 - 1.5}", tint(rng), shape(rng)) for i in range(16)]
    for frame in range(200):
        name = "frames" if frame == 199 else f"frames-{frame}"
        yield from (f"FrameBegin {frame}", camera(name, (0, 4, -7), (0, 0, 0), 2, size="160 120"), LIGHTS)
        yield from ('Surface "glossy"', f"Rotate {1.8 * frame:.1f} 0 1 0", *objects, "WorldEnd", "FrameEnd")


SCENES = (
    thumbnail,
    poster,
    samples1,
    samples16,
    fine,
    coarse,
    lights,
    materials,
    molecule,
    textures,
    trimmed,
    solids,
    blobbies,
    deforming,
    frames,
)
