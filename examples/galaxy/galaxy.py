"""A spiral galaxy of 3.6 million particles: `python examples/galaxy/galaxy.py` writes galaxy.png."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

import tomales

Floats = NDArray[np.float64]
HERE = Path(__file__).parent
random = np.random.default_rng(5)


def disc(radius: Floats, angle: Floats, thickness: float) -> Floats:
    height = random.normal(0, thickness, len(radius))
    return np.stack([radius * np.cos(angle), radius * np.sin(angle), height], axis=1)


def arms(count: int, scale: float, spread: float, lag: float = 0) -> Floats:
    """Places along two strong logarithmic spirals and two weak ones."""
    radius = 0.06 + random.gamma(2.6, scale, count)
    arm = random.choice([0, np.pi, 1.4, 1.7 + np.pi], count, p=[0.36, 0.36, 0.14, 0.14])
    angle = arm + lag + 3.1 * np.log(radius) + random.normal(0, spread, count)
    return disc(radius, angle, 0.005)[radius < random.normal(1, 0.2, count)]


def clusters(centres: Floats, members: int, size: float) -> Floats:
    sizes = size * random.lognormal(0, 0.5, (len(centres), 1, 1))
    offsets = sizes * random.normal(0, (1, 1, 0.4), (len(centres), members, 3))
    return (centres[:, None] + offsets).reshape(-1, 3)


def stir(places: Floats) -> Floats:
    """Bends space by the same few waves each time, which draws clouds out into wisps."""
    waves = np.random.default_rng(2)
    for length in np.geomspace(0.12, 0.008, 14):
        angle, phase = waves.uniform(0, 2 * np.pi, 2)
        along, across = (np.cos(angle), np.sin(angle), 0), (-np.sin(angle), np.cos(angle), 0)
        places = places + 0.36 * length**1.15 * np.outer(np.sin(places @ along / length + phase), across)
    return places


def describe(ri: tomales.Ri) -> None:
    def particles(places: Floats, width: float, glow: ArrayLike, opacity: ArrayLike = (0, 0, 0)) -> None:
        ri.Color(glow)
        ri.Opacity(opacity)
        ri.Points(P=places, constantwidth=width)

    ri.Display("galaxy.png", "file", "rgb")
    ri.Format(1280, 720, 1)
    ri.PixelSamples(4, 4)
    ri.Exposure(1, 2.2)
    ri.Option("searchpath", shader=f"{HERE}:{HERE.parent}")
    ri.Imager("film", exposure=1.2)
    ri.Projection("perspective", fov=24)
    with ri.WorldBlock():
        ri.Surface("glow")
        ri.Translate(0, 0.03, 3.3)

        # A night sky, and the stars of our own galaxy before it.
        ri.Color(0.004, 0.006, 0.015)
        ri.Disk(3, 4, 360)
        for tint in (1, 0.7, 0.45), (0.55, 0.7, 1):
            for count, width, glow in (5000, 0.002, 0.25), (400, 0.0025, 1.5), (25, 0.003, 8):
                places = random.uniform(-1, 1, (count, 3)) * (1.4, 0.8, 0.1)
                particles(places, width, np.multiply(tint, glow))

        with ri.AttributeBlock():
            ri.Surface("flare")
            for x, y, size, tint in (-0.88, 0.38, 0.1, (0.6, 0.8, 1)), (0.9, -0.45, 0.07, (1, 0.7, 0.4)):
                with ri.TransformBlock():
                    ri.Translate(x, y, -0.5)
                    ri.Scale(size, size, size)
                    ri.Color(tint)
                    ri.Disk(0, 1, 360)

        ri.Rotate(18, 0, 0, 1)
        ri.Rotate(57, 1, 0, 0)

        # Old yellow stars fill the bulge and the disc, and young blue ones trace the arms.
        count = 500_000
        bulge = random.normal(0, (1, 1, 0.6), (count, 3)) * random.gamma(2.2, 0.04, (count, 1))
        particles(bulge, 0.004, (0.03, 0.019, 0.009))
        count = 1_000_000
        old = disc(random.gamma(2, 0.17, count), random.uniform(0, 2 * np.pi, count), 0.012)
        particles(old, 0.009, (0.0024, 0.0018, 0.0016))
        particles(stir(arms(1_200_000, 0.23, 0.3)), 0.006, (0.0022, 0.0042, 0.0095))
        particles(stir(clusters(arms(3000, 0.3, 0.17), 100, 0.009)), 0.002, (0.04, 0.075, 0.15))
        particles(stir(clusters(arms(1500, 0.3, 0.2), 8, 0.006)), 0.0014, (0.9, 1.3, 2))

        # Hydrogen glows pink where stars are born.
        particles(stir(clusters(arms(600, 0.2, 0.1, lag=0.1), 120, 0.003)), 0.002, (0.2, 0.035, 0.07))

        # Dust lines the inner side of each arm. It stops more blue light than red.
        dust = stir(clusters(arms(9000, 0.19, 0.15, lag=0.3), 70, 0.006))
        wisps = stir(clusters(arms(4000, 0.17, 0.9), 90, 0.009))
        particles(np.vstack([dust, wisps]) - (0, 0, 0.008), 0.004, (0, 0, 0), opacity=(0.026, 0.042, 0.058))


if __name__ == "__main__":
    with tomales.Ri() as ri:
        describe(ri)
