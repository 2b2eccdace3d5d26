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


def compare(description: str | None, default_cases: list[str], peers: Peers) -> None:
    """Prints, for each case, Tercet's time on each device and each peer's against the first."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cases", nargs="*", default=default_cases, help="NAME or NAME@THREADS")
    parser.add_argument("--devices", default="simd", help="such as simd,opencl or cuda,opencl")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--tercet", default="build/bin/tercet")
    arguments = parser.parse_args()

    for wanted in arguments.cases:
        name, _, threads = wanted.partition("@")
        with tempfile.TemporaryDirectory() as folder:
            count = int(threads or arguments.threads)
            ours = [
                run_tercet(arguments.tercet, name, device, count, Path(folder))
                for device in arguments.devices.split(",")
            ]
            first = ours[0].row["seconds"]
            times = [(f"Tercet {case.row['device']}", case.row["seconds"]) for case in ours]
            times += [
                (f"Tercet {case.row['device']}, host to host", case.row["host_seconds"])
                for case in ours
                if "host_seconds" in case.row
            ]
            for label, seconds in [*times, *peers(ours[0])]:
                print(f"{wanted:24} {label:48} {seconds * 1e6:12.2f} us {seconds / first:8.2f}x")
            print(flush=True)
