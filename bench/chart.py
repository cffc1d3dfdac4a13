"""A bar for each scene's speed-up, on a logarithmic scale, as SVG."""

import math

LEFT, WIDTH, TOP, ROW = 100, 540, 34, 19
TICKS = (1, 2, 5, 10, 20, 50, 100)


def place(ratio: float) -> float:
    return LEFT + WIDTH * min(1, max(0, math.log(ratio, TICKS[-1])))


def draw(ratios: dict[str, float]) -> str:
    bottom = TOP + ROW * len(ratios)
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 50} {bottom + 26}" '
            f'width="{LEFT + WIDTH + 50}" font-family="sans-serif" font-size="12">'
        ),
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="20" font-size="14">Times as fast as the quicker peer that renders the scene right</text>',
    ]
    for tick in TICKS:
        parts.append(f'<path d="M{place(tick):.0f} {TOP}V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{place(tick):.0f}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for row, (scene, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y = TOP + ROW * row
        parts.append(f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{scene}</text>')
        parts.append(
            f'<rect x="{LEFT}" y="{y + 2}" width="{place(ratio) - LEFT:.0f}" height="{ROW - 5}" fill="#2a6f97"/>'
        )
        parts.append(f'<text x="{place(ratio) + 5:.0f}" y="{y + 13}">{ratio:.1f}</text>')
    return "\n".join([*parts, "</svg>\n"])
