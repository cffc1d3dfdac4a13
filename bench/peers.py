"""Times each scene under Tomales, and under Pixie and Aqsis where those are on the PATH."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pictures
import scenes
from timing import Run, duration, measure


class Peer(NamedTuple):
    name: str
    renderer: str
    compiler: str


PEERS = (Peer("Pixie", "rndr", "sdrc"), Peer("Aqsis", "aqsis", "aqsl"))


class Row(NamedTuple):
    scene: str
    ours: Run
    cells: list[str]
    # The quickest peer whose picture agrees with ours.
    best: Run | None

    @property
    def ratio(self) -> float | None:
        return self.best.seconds / self.ours.seconds if self.best else None

    def __str__(self) -> str:
        ratio = f"{self.ratio:.1f}x" if self.ratio else "-"
        memory = f"{self.best.megabytes:.0f} MB" if self.best else "-"
        times = " | ".join([duration(self.ours.seconds), *self.cells, ratio])
        return f"| `{self.scene}` | {scenes.describe(self.scene)} | {times} | {self.ours.megabytes:.0f} MB | {memory} |"


HEAD = """| Scene | What it stresses | Tomales | Pixie | Aqsis | Ratio | Memory | The peer's |
|---|---|---:|---:|---:|---:|---:|---:|"""


def prepare(peer: Peer, own_folder: Path) -> Path:
    """A folder with the scene's files, and the shaders compiled."""
    folder = own_folder.with_name(peer.name)
    shutil.copytree(own_folder, folder)
    for shader in folder.glob("*.sl"):
        subprocess.run([peer.compiler, shader.name], cwd=folder, capture_output=True, check=False)
    return folder


def race(scene: str, seed: int, tomales: str, threads: int, work: Path) -> Row:
    own_folder, rib, picture = work / "Tomales", f"{scene}.rib", f"{scene}.tif"
    scenes.write(scene, seed, own_folder, tomales)
    folders = {peer: prepare(peer, own_folder) for peer in PEERS if shutil.which(peer.renderer)}
    ours = measure([tomales, "--threads", str(threads), rib], own_folder)
    if ours.status:
        sys.exit(f"Tomales failed on {scene} with status {ours.status}")
    cells, best = [], None
    for peer in PEERS:
        if peer not in folders:
            cells.append("not run")
            continue
        # Aqsis has one thread. It is stopped once it is plainly the slower peer.
        command = [peer.renderer, f"-t:{threads}", rib] if peer.name == "Pixie" else [peer.renderer, rib]
        run = measure(command, folders[peer], max(1, min(1.1 * best.seconds, 600)) if best else 600)
        if run.was_cut:
            cells.append("slower")
        elif pictures.agree(own_folder / picture, folders[peer] / picture, scene == "terrain"):
            cells.append(duration(run.seconds))
            best = min(best or run, run)
        else:
            cells.append("wrong")
    return Row(scene, ours, cells, best)
