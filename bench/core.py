"""Eleven scenes in plain RenderMan 3.2, each of which stresses one part of a renderer."""

import colorsys
import math
import random

from parts import (
    LIGHTS,
    TRACED,
    Lines,
    Vec,
    array,
    camera,
    flat,
    ground,
    knot,
    look,
    placed,
    shape,
    tint,
    triangle_knot,
    vase,
)


def patches(rng: random.Random) -> Lines:
    """1,600 quadrics and bicubic meshes."""
    yield from (camera("patches", (0, 7, -16), (0, 0, -3)), LIGHTS, 'Surface "glossy"', ground(40, -12))
    for i in range(1600):
        yield placed(f"Translate {i % 40 - 19.5} 0 {i // 40 - 10}", tint(rng), shape(rng))
    yield "WorldEnd"


def terrain(rng: random.Random) -> Lines:
    """Displacement and a long shader."""
    yield from (camera("terrain", (0, 9, -16), (0, 0, -2)), LIGHTS, 'Surface "strata"')
    yield 'Attribute "displacementbound" "sphere" [0.8] "coordinatesystem" ["world"]'
    yield f'Displacement "rock" "float Km" [0.8] "float freq" [{rng.uniform(0.35, 0.45):.3f}]'
    yield from (ground(40, -11), "WorldEnd")


def blur(rng: random.Random) -> Lines:
    """Motion blur and depth of field."""
    lens = "Shutter 0 1\nDepthOfField 2.8 0.6 13"
    yield from (
        camera("blur", (0, 5, -14), (0, 0, -2), 8, lens, "960 540"),
        LIGHTS,
        'Surface "glossy"',
        ground(30, -11),
    )
    for i in range(256):
        move = f"MotionBegin [0 1]\nTranslate 0 0 0\nTranslate {rng.uniform(-0.4, 0.4):.3f} {rng.uniform(0, 0.3):.3f} 0\nMotionEnd"
        yield placed(
            f"Translate {(i % 16 - 7.5) * 1.3:.3f} 0 {(i // 16 - 5) * 1.3:.3f}", move, tint(rng), shape(rng)
        )
    yield "WorldEnd"


def hair(rng: random.Random, count: int = 100_000) -> Lines:
    """100,000 translucent curves."""
    yield from (camera("hair", (0, 0.5, -7.5), (0, -0.1, 0)), LIGHTS)
    yield placed("Color [0.2 0.1 0.04]", 'Surface "matte"', "Sphere 1.3 -1.3 1.3 360")
    yield from ('Surface "strand"', 'Basis "bezier" 3 "bezier" 3')
    for _ in range(count // 1000):
        points = []
        for _ in range(1000):
            y, a = rng.uniform(-1, 1), rng.uniform(0, math.tau)
            x, z = (math.sqrt(1 - y * y) * f(a) for f in (math.cos, math.sin))
            for k in range(4):
                r, wobble = 1.3 + 0.22 * k, 0.03 * k
                points.append(
                    (r * x + rng.gauss(0, wobble), r * y - 0.04 * k * k, r * z + rng.gauss(0, wobble))
                )
        yield f'Curves "cubic" {array([4] * 1000)} "nonperiodic" "P" {flat(points)} "constantwidth" [0.005]'
    yield "WorldEnd"


def city(rng: random.Random) -> Lines:
    """40,000 buildings, mostly hidden."""
    yield from (camera("city", (1.5, 7, -14), (8, 3, 20)), LIGHTS, 'Surface "facade"', ground(400, -12))
    faces = "[4 4 4 4 4] [0 1 5 4 1 3 7 5 3 2 6 7 2 0 4 6 4 5 7 6]"
    lots = [(3.0 * i, 3.0 * j) for i in range(-100, 100) for j in range(200)]
    rng.shuffle(lots)
    for x, z in lots:
        h = rng.uniform(2, 6) + min(z, 90) * rng.uniform(0.02, 0.2)
        box = [(x + dx, y, z + dz) for y in (0.0, h) for dz in (-1.1, 1.1) for dx in (-1.1, 1.1)]
        yield f'{tint(rng)}\nPointsPolygons {faces} "P" {flat(box)}'
    yield "WorldEnd"


def subdiv(rng: random.Random) -> Lines:
    """Subdivision, a texture and a shadow map."""
    points, _, quads = knot(60, 6, rng)
    knot_mesh = f'SubdivisionMesh "catmull-clark" {array([4] * len(quads))} {flat(quads)} [] [] [] [] "P" {flat(points)}'
    cube = (
        'SubdivisionMesh "catmull-clark" [4 4 4 4 4 4] [0 2 3 1 4 5 7 6 0 1 5 4 2 6 7 3 0 4 6 2 1 3 7 5]'
        ' ["crease"] [5 1] [2 6 7 3 2] [3] "P" '
        + flat((x, y, z) for z in (-2, 2) for y in (-2, 2) for x in (-2, 2))
    )
    objects = [
        placed(
            f"Translate {(i % 8 - 3.5) * 2.2:.2f} 0.6 {(i // 8 - 2) * 2.2:.2f}\nRotate {rng.uniform(0, 360):.1f} 0 1 0",
            "Scale 0.3 0.3 0.3",
            tint(rng),
            knot_mesh if (i + i // 8) % 2 else cube,
        )
        for i in range(48)
    ]
    lamp: Vec = (-9, 18, -9)
    yield 'MakeTexture "weave.tif" "weave.tex" "periodic" "periodic" "box" 1 1'
    yield 'FrameBegin 1\nDisplay "subdiv.z" "zfile" "z"\nFormat 1024 1024 1\nPixelSamples 1 1\nPixelFilter "box" 1 1'
    yield f'Hider "hidden" "int jitter" [0]\nClipping 1 100\nProjection "perspective" "fov" [70]\n{look(lamp, (0, 0, 0))}'
    yield from ("WorldBegin", 'Surface "constant"', *objects, "WorldEnd", "FrameEnd")
    yield 'MakeShadow "subdiv.z" "subdiv.shd"'
    yield from ("FrameBegin 2", camera("subdiv", (0, 8, -13), (0, 0, -0.5)))
    yield 'LightSource "ambientlight" 1 "intensity" [0.2]'
    yield f'LightSource "mapspot" 2 "point from" {array(lamp)} "point to" [0 0 0] "string map" ["subdiv.shd"]'
    yield from ('Surface "glossy" "string map" ["weave.tex"] "float repeat" [6]', ground(30, -10))
    yield from ('Surface "glossy"', *objects, "WorldEnd", "FrameEnd")


def mesh(rng: random.Random, count: int = 1_000_000) -> Lines:
    """A million triangles."""
    yield from (camera("mesh", (0, 7, -8), (0, -0.3, 0)), LIGHTS, 'Surface "glossy"', tint(rng))
    yield from (
        triangle_knot(round(2500 * math.sqrt(count / 1e6)), round(200 * math.sqrt(count / 1e6)), rng),
        "WorldEnd",
    )


def points(rng: random.Random, count: int = 2_000_000) -> Lines:
    """Two million points."""
    yield from (camera("points", (0, 5, -9), (0, -0.4, 0)), 'Surface "constant"')
    for _ in range(count // 100_000):
        cloud, colours = [], []
        for _ in range(100_000):
            r = rng.uniform(0.1, 5)
            a = r * 1.3 + rng.randrange(3) * math.tau / 3 + rng.gauss(0, 0.25)
            cloud.append((r * math.cos(a), rng.gauss(0, 0.15), r * math.sin(a)))
            colours.append([round(c, 2) for c in colorsys.hsv_to_rgb(0.1 + r / 9, 0.6, rng.uniform(0.4, 1))])
        yield f'Points "P" {flat(cloud)} "Cs" {flat(colours)} "constantwidth" [0.012]'
    yield "WorldEnd"


def layers(rng: random.Random) -> Lines:
    """Translucent shells."""
    yield from (camera("layers", (0, 0, -12), (0, 0, 0), size="960 540"), LIGHTS, 'Surface "glossy"')
    yield "Opacity [0.15 0.15 0.15]"
    for _ in range(60):
        at = f"Translate {rng.uniform(-5, 5):.3f} {rng.uniform(-2.5, 2.5):.3f} {rng.uniform(0, 6):.3f}"
        yield placed(at, tint(rng), "Sphere 1.8 -1.8 1.8 360")
    yield "WorldEnd"


def traced_objects(rng: random.Random) -> Lines:
    yield ground(30, -11)
    yield placed("Translate 0 1.8 1", tint(rng), triangle_knot(500, 40, rng))
    for i in range(120):
        body = shape(rng)
        if "Torus" in body:  # Pixie's rays miss most of a torus, so its picture would be no reference.
            body = vase(rng)
        yield placed(f"Translate {(i % 12 - 5.5) * 1.5} 0 {(i // 12 - 4) * 1.5}", tint(rng), body)


def whitted(rng: random.Random) -> Lines:
    """Mirrors five deep, with shadow rays."""
    yield camera(
        "whitted", (0, 6, -13), (0, 0.5, -1), extra='Option "trace" "int maxdepth" [5]', size="960 540"
    )
    yield from (TRACED, 'Attribute "trace" "float bias" [0.02] "int maxspeculardepth" [4]')
    yield 'LightSource "ambientlight" 1 "intensity" [0.08]'
    yield 'LightSource "raylight" 2 "float intensity" [0.8] "point from" [-9 14 -9]'
    yield 'LightSource "raylight" 3 "float intensity" [0.4] "point from" [10 9 -4]'
    yield from ('Surface "mirror"', *traced_objects(rng), "WorldEnd")


def occlusion(rng: random.Random) -> Lines:
    """64 rays a shading point."""
    yield camera("occlusion", (0, 6, -13), (0, 0.5, -1), size="640 360")
    yield from (
        TRACED,
        'Attribute "trace" "float bias" [0.02]',
        'Attribute "irradiance" "float maxerror" [0]',
    )
    yield from ('Surface "ao"', *traced_objects(rng), "WorldEnd")


SCENES = (patches, terrain, city, subdiv, mesh, points, hair, layers, blur, whitted, occlusion)
