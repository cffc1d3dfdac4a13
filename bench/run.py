#!/usr/bin/env python3
"""Prints the tables of docs/performance.md. Needs Linux, GNU time, a C compiler and the packages in requirements.txt."""

import argparse
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import chart
import fronts
import growth
import peers
import scenes
import stages

ROOT = Path(__file__).resolve().parents[1]
TABLES = ("growth", "stages", "fronts")


def build() -> str:
    """Builds the command, the C library and the Python module, and gives the first."""
    targets = ["--workspace", "--bins", "--lib", "--example", "ri", "--features", "tomales-python/extension"]
    environment = os.environ | {"PYO3_BUILD_EXTENSION_MODULE": "1"}
    subprocess.run(["cargo", "build", "--release", *targets], cwd=ROOT, env=environment, check=True)
    return str(ROOT / "target/release/tomales")


def race_all(names: list[str], seed: int, tomales: str, threads: int) -> dict[str, float]:
    ratios = {}
    print(f"\n{peers.HEAD}")
    for scene in names:
        with tempfile.TemporaryDirectory() as work:
            row = peers.race(scene, seed, tomales, threads, Path(work))
        print(row, flush=True)
        if row.ratio:
            ratios[scene] = row.ratio
    if ratios:
        print(
            f"\nGeometric mean {statistics.geometric_mean(ratios.values()):.1f}x, least {min(ratios.values()):.1f}x"
        )
    return ratios


def main() -> None:
    known = [*scenes.CORE, *scenes.WIDE, *TABLES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=known, help=f"default: {' '.join(known)}")
    parser.add_argument(
        "--seed", type=int, default=1, help="another seed gives other geometry of the same kind"
    )
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no such scene or table: {', '.join(sorted(unknown))}")
    seed, tomales, threads = options.seed, build(), options.threads

    ratios: dict[str, float] = {}
    for group in (scenes.CORE, scenes.WIDE):
        if chosen := [name for name in group if name in options.names]:
            ratios |= race_all(chosen, seed, tomales, threads)
    if options.chart:
        options.chart.write_text(chart.draw(ratios))
    with tempfile.TemporaryDirectory() as work:
        tables = {
            "growth": growth.table(seed, tomales, threads, Path(work)),
            "stages": stages.table(seed, tomales, Path(work)),
            "fronts": fronts.table(seed, tomales, Path(work), ROOT),
        }
        for name in TABLES:
            if name in options.names:
                print("", *tables[name], sep="\n", flush=True)


if __name__ == "__main__":
    main()
