"""The same work through the command, Python and C, as whole processes on all cores."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import scenes
from parts import Lines
from timing import duration, measure

PROGRAMS = Path(__file__).resolve().parent / "programs"
SCENES = ("thumbnail", "patches", "hair", "whitted", "molecule")


def build_c(root: Path, program: Path) -> None:
    subprocess.run(
        ["cargo", "rustc", "--release", "-p", "tomales-c", "--crate-type", "cdylib"], cwd=root, check=True
    )
    library = root / "target/release"
    links = [f"-L{library}", "-ltomales_c", f"-Wl,-rpath,{library}"]
    subprocess.run(
        ["cc", "-O2", f"-I{root}/crates/c/include", PROGRAMS / "render.c", "-o", program, *links], check=True
    )


def table(seed: int, tomales: str, folder: Path, root: Path) -> Lines:
    if importlib.util.find_spec("tomales") is None:
        yield "To time Python and C, first run `pip install .`"
        return
    python, c = [sys.executable, str(PROGRAMS / "render.py")], [str(folder / "render")]
    build_c(root, folder / "render")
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
