"""The same work through the command, Python and C, as whole processes on all cores."""

import shutil
import subprocess
import sys
from pathlib import Path

import scenes
from parts import Lines
from timing import duration, measure

PROGRAMS = Path(__file__).resolve().parent / "programs"
SCENES = ("thumbnail", "patches", "hair", "whitted", "molecule")


def install(folder: Path, root: Path) -> tuple[list[str], list[str]]:
    """Puts the two programs and their libraries in a folder, and gives the commands that run them."""
    built = root / "target/release"
    shutil.copytree(root / "crates/python/tomales", folder / "tomales")
    shutil.copy(built / "libtomales_python.so", folder / "tomales/_native.abi3.so")
    shutil.copy(PROGRAMS / "render.py", folder)
    # By its path, since Pixie has a library of the same name.
    library = built / "examples/libri.so"
    source = [f"-I{root}/crates/c/include", str(PROGRAMS / "render.c")]
    subprocess.run(["cc", "-O2", *source, "-o", folder / "render", library], check=True)
    return [str(folder / "render")], [sys.executable, "render.py"]


def table(seed: int, tomales: str, folder: Path, root: Path) -> Lines:
    c, python = install(folder, root)
    subprocess.run([*python, "--rib"], cwd=folder, check=True)
    jobs = {}
    for scene in SCENES:
        scenes.write(scene, seed, folder, tomales)
        jobs[f"`{scene}`"] = [[*front, f"{scene}.rib"] for front in ([tomales], c, python)]
    jobs["200,000 spheres, call by call"] = [[tomales, "calls.rib"], c, python]
    yield "| | Command | C | Python |\n|---|---:|---:|---:|"
    for title, commands in jobs.items():
        runs = [measure(command, folder) for command in commands]
        yield (
            f"| {title} | "
            + " | ".join("failed" if run.status else duration(run.seconds) for run in runs)
            + " |"
        )
