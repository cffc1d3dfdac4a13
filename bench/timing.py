"""The wall time and the peak memory of a whole process."""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# A command is run this often, or until it has taken this many seconds in all.
MOST_RUNS, ENOUGH = 21, 3


class Run(NamedTuple):
    seconds: float
    megabytes: float
    status: int

    @property
    def was_cut(self) -> bool:
        return self.status == 124


def once(command: Sequence[str | Path], folder: Path, wrapper: Sequence[str] = ()) -> tuple[float, int]:
    start = time.perf_counter()
    done = subprocess.run(
        [*wrapper, *command], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False
    )
    return time.perf_counter() - start, done.returncode


def measure(command: Sequence[str | Path], folder: Path, limit: float = 600) -> Run:
    """The median time. The first run also gives the memory, and is stopped after `limit` seconds."""
    # A child of this interpreter would report the interpreter's own peak memory.
    seconds, status = once(command, folder, ["time", "-o", "peak", "-f", "%M", "timeout", f"{limit:.3f}"])
    run = Run(seconds, int((folder / "peak").read_text().split()[-1]) / 1024, status)
    times = [seconds]
    while not run.was_cut and len(times) < MOST_RUNS and sum(times) < ENOUGH:
        times.append(once(command, folder)[0])
    return run._replace(seconds=sorted(times)[(len(times) - 1) // 2])


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.1f} ms" if seconds < 0.1 else f"{seconds:.{2 if seconds < 10 else 1}f} s"
