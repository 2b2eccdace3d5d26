"""What the timings of whole programs share: synthetic data, and the time and memory of a run."""

import subprocess
import time
from pathlib import Path

import numpy as np


def draw(programs: Path, subject: str, count: int, data: Path) -> None:
    """`subject` is one of `tercet draw`, or "rows" for a table."""
    if subject == "rows":
        random = np.random.default_rng(1)
        rows = random.normal(size=(5, 8))[np.arange(count) % 5] * 3 + random.normal(size=(count, 8))
        np.savetxt(data, rows, fmt="%.4f", delimiter=",")
    else:
        command = [f"{programs}/tercet", "draw", subject, str(data), "--count", str(count)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def time_process(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds, and MiB by GNU time, since a child of this process inherits its high mark."""
    start = time.perf_counter()
    report = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        cwd=folder,
        check=False,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if report.returncode:
        raise SystemExit(report.stderr)
    return time.perf_counter() - start, int(report.stderr.split()[-1]) / 1024
