"""What the comparisons share: running `tercet bench`, timing a peer the same way, and the table."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SECONDS_A_RUN = 0.01
SECONDS_A_CASE = 0.5


@dataclass
class Case:
    """One row of `tercet bench --json`, with the arrays that it dumped."""

    row: dict[str, Any]
    folder: Path
    program: str = ""

    def floats(self, part: str) -> Floats:
        return np.fromfile(self.folder / f"{self.row['case']}.{part}", dtype=np.float32)


Peers = Callable[[Case], Iterator[tuple[str, float]]]


def median_seconds(call: Callable[[], object], wait: Callable[[], object] = lambda: None) -> float:
    """The median time of a warm call, in runs of some milliseconds with one wait at the end."""

    def run(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return time.perf_counter() - start

    run(2)
    calls = 1
    while run(calls) < SECONDS_A_RUN:
        calls *= 2
    end = time.perf_counter() + SECONDS_A_CASE
    times: list[float] = []
    while len(times) < 3 or time.perf_counter() < end:
        times.append(run(calls))
    return statistics.median(times) / calls


def require_close(what: str, found: Floats, expected: Floats, tolerance: float) -> float:
    """Stops unless the difference, relative in the Euclidean norm, is within the tolerance."""
    error = float(np.linalg.norm(found.ravel() - expected.ravel()))
    error /= max(float(np.linalg.norm(expected)), 1.0)
    if not error <= tolerance:
        raise SystemExit(f"{what} differs from Tercet's by {error:.2g}")
    return error


def run_tercet(program: str, case: str, device: str, threads: int, folder: Path) -> Case:
    command = [program, "bench", case, "--json", "--device", device, "--threads", str(threads)]
    output = subprocess.run([*command, "--dump", folder], check=True, stdout=subprocess.PIPE).stdout
    return Case(json.loads(output)[0], folder, program)


def readable(seconds: float) -> str:
    """Three significant figures, in the unit that suits."""
    value, unit = next(
        (seconds / scale, unit)
        for scale, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "us"))
        if seconds >= scale or unit == "us"
    )
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print_row(*("---" for _ in cells))


def our_cell(case: Case) -> str:
    cell = readable(case.row["seconds"])
    if "host_seconds" in case.row and not case.row["threads"]:
        cell += f" ({readable(case.row['host_seconds'])})"
    return cell


def compare(description: str | None, default_cases: list[str], peers: Peers) -> None:
    """Prints a table: Tercet's time on each device, each peer's, and the fastest peer's over the
    first device's. A time whose label starts with "Tercet" is shown, but is no peer's."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cases", nargs="*", default=default_cases, help="NAME or NAME@THREADS")
    parser.add_argument("--devices", default="simd", help="such as simd,opencl or cuda,opencl")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--tercet", default="build/bin/tercet")
    arguments = parser.parse_args()
    devices = arguments.devices.split(",")

    print_heading("Case", *(f"`{device}`" for device in devices), "Beside", "Ratio")
    for wanted in arguments.cases:
        name, _, threads = wanted.partition("@")
        count = int(threads or arguments.threads)
        with tempfile.TemporaryDirectory() as folder:
            # The first device runs last, so that its results are the ones left for the peers.
            ours = [
                run_tercet(arguments.tercet, name, device, count, Path(folder))
                for device in reversed(devices)
            ][::-1]
            theirs = sorted(peers(ours[0]), key=lambda timed: timed[1])
        rivals = [seconds for label, seconds in theirs if not label.startswith("Tercet")]
        print_row(
            f"`{wanted}`",
            *map(our_cell, ours),
            "; ".join(f"{label}: {readable(seconds)}" for label, seconds in theirs),
            f"{rivals[0] / ours[0].row['seconds']:.2f}" if rivals else "",
        )
