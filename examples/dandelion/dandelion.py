"""A dandelion against the sun: `python examples/dandelion/dandelion.py` writes dandelion.png."""

from pathlib import Path

import numpy as np

import tomales

HERE = Path(__file__).parent
random = np.random.default_rng(3)

# Seeds on the wind: x, y, z and tilt.
FLYING = [(-0.1, 0.35, -0.4, 50), (0.5, 0.55, -0.5, 35), (0.45, -0.5, -0.5, 48), (1.15, 0, -0.45, 22),
          (1.85, -0.75, -0.6, 32), (2, 0.2, -0.1, 12), (1.3, -1.3, 0.6, 40)]  # fmt: skip


def seed(ri: tomales.Ri) -> None:
    """A fruit at the origin, a stalk up z, and a parachute of hairs."""
    with ri.AttributeBlock():
        ri.Color(0.7, 0.2, 0.04)
        ri.Surface("plastic", Kd=1, Ks=1, roughness=0.3)
        ri.Translate(0, 0, 0.1)
        ri.Scale(0.017, 0.017, 0.1)
        ri.Sphere(1, -1, 1, 360)
    ri.Color(0.6, 0.45, 0.28)
    stalk = [(0, 0, 0.18), (0.02, 0, 0.4), (0.01, 0, 0.6), (0, 0, 0.76)]
    ri.Curves("cubic", [4], "nonperiodic", P=stalk, constantwidth=0.004)

    hairs = 48
    angle = np.linspace(0, 2 * np.pi, hairs)[:, None] + random.normal(0, 0.04, (hairs, 4))
    reach = np.outer(random.uniform(0.21, 0.29, hairs), (0, 0.3, 0.65, 1))
    rise = 0.76 + np.outer(random.normal(0.07, 0.022, hairs), (0, 0.6, 0.85, 1))
    points = np.dstack([reach * np.cos(angle), reach * np.sin(angle), rise])
    ri.Color(0.95, 0.9, 0.82)
    ri.Curves("cubic", [4] * hairs, "nonperiodic", P=points, width=[0.0018, 0.0006] * hairs)


def clock(ri: tomales.Ri, seeds: list[int | str]) -> None:
    """Seeds a golden angle apart on a ball. The wind has taken those that point along x."""
    count = 170
    for index in range(count - 8):
        polar, azimuth = np.arccos(1 - 2 * (index + 0.5) / count), np.radians(137.508) * index
        facing = np.sin(polar) * np.cos(azimuth) * 0.85 + np.cos(polar) * 0.53
        if facing + random.normal(0, 0.07) > 0.8:
            continue
        with ri.TransformBlock():
            ri.Rotate(-90, 1, 0, 0)
            ri.Rotate(np.degrees(azimuth), 0, 0, 1)
            ri.Rotate(np.degrees(polar) + random.normal(0, 1.5), 0, 1, 0)
            ri.Translate(0, 0, random.normal(0.13, 0.012))
            ri.ObjectInstance(seeds[index % len(seeds)])
    with ri.AttributeBlock():
        ri.Color(0.07, 0.09, 0.02)
        stem = [0, 0, 0, -0.05, -1.5, 0, -0.5, -3, 0, -0.5, -7, 0]
        ri.Curves("cubic", [4], "nonperiodic", P=stem, width=[0.055, 0.08])
        ri.Surface("matte")
        ri.Color(0.6, 0.5, 0.3)
        ri.Sphere(0.14, -0.14, 0.14, 360)


def describe(ri: tomales.Ri) -> None:
    ri.Display("dandelion.png", "file", "rgb")
    ri.Format(1280, 720, 1)
    ri.PixelSamples(12, 12)
    ri.Exposure(1, 2.2)
    ri.Option("searchpath", shader=f"{HERE}:{HERE.parent}")
    ri.Imager("film", exposure=1.3)
    ri.Projection("perspective", fov=17)
    ri.DepthOfField(1, 0.26, 9.4)
    ri.Translate(0, 0, 10)
    with ri.WorldBlock():
        ri.LightSource("ambientlight", lightcolor=(0.2, 0.32, 0.44))
        ri.Attribute("light", shadows="on")
        ri.LightSource("distantlight", from_=(3, 2, 3), to=(0, 0, 0), lightcolor=(4.4, 2.7, 1.2))
        ri.Surface("dusk", {"point sun": (10.6, 5.6, 30)})
        ri.Disk(30, 30, 360)

        ri.Surface("silk")
        seeds = []
        for _ in range(5):
            with ri.ObjectBlock() as handle:
                seed(ri)
            seeds.append(handle)

        with ri.TransformBlock():
            ri.Translate(-1.2, 0, 0)
            ri.Rotate(-8, 0, 0, 1)
            ri.Scale(1.1, 1.1, 1.1)
            clock(ri, seeds)

        for index, (x, y, z, tilt) in enumerate(FLYING):
            with ri.TransformBlock():
                ri.Translate(x, y, z)
                ri.Rotate(-tilt, 0, 0, 1)
                ri.Rotate(random.uniform(-140, -110), 1, 0, 0)
                ri.Scale(0.8, 0.8, 0.8)
                ri.ObjectInstance(seeds[index % len(seeds)])

        # Motes in the sunlight, which the lens turns into discs.
        ri.Surface("glow")
        ri.Opacity(0, 0, 0)
        motes = random.normal((5, 0, 20), (6, 3.5, 4), (90, 3))
        ri.Points(P=motes, Cs=np.outer(random.exponential(0.45, 90), (1, 0.55, 0.15)), constantwidth=0.2)


if __name__ == "__main__":
    with tomales.Ri() as ri:
        describe(ri)
