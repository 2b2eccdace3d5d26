"""Times the detectors beside the talk's loop on a processor, or a kernel of its shape on a GPU.

Build the peers first: cmake --build build --target bench-peers
"""

import ctypes
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import Case, compare, median_seconds
from numpy.typing import NDArray

PEERS = Path(os.environ.get("TALK_PEERS", "build/lib"))
DETECTORS, TAPS, SIDE, PLACES = 8, 16, 64, 60
PATCHES_CHECKED = 50


class Job:
    """The patches and detectors that `tercet bench` dumped, as bench/talk.h has them."""

    def __init__(self, case: Case) -> None:
        self.patches = case.floats("patches").view(np.uint8).reshape(-1, SIDE, SIDE)
        numbers = case.floats("detectors").reshape(DETECTORS, -1)
        self.lows, self.highs, self.weights = numbers[:, :-1].reshape(DETECTORS, TAPS, 3).T
        self.thresholds = numbers[:, -1]
        parts = [self.weights.T, self.thresholds]
        parts += [self.lows.T.astype(np.uint8), self.highs.T.astype(np.uint8)]
        self.set = b"".join(part.tobytes() for part in parts)
        self.counts: NDArray[np.int32] = np.zeros((len(self.patches), DETECTORS), dtype=np.int32)

    def check(self) -> None:
        sums = np.zeros(())
        for tap in range(TAPS):
            y, x = divmod(tap, 4)
            pixels = self.patches[-PATCHES_CHECKED:, y : y + PLACES, x : x + PLACES, None]
            within = (self.lows[tap] <= pixels) & (pixels <= self.highs[tap])
            sums = sums + self.weights[tap] * within
        expected = (sums > self.thresholds).sum(axis=(1, 2))
        if not np.array_equal(expected, self.counts[-PATCHES_CHECKED:]):
            raise SystemExit("the peer's counts are wrong")


def time_loop(job: Job, threads: int) -> float:
    count = ctypes.CDLL(str(PEERS / "talk-loop.so")).talk_count
    arguments = (job.patches.ctypes, len(job.patches), job.set, job.counts.ctypes, threads)
    return median_seconds(lambda: count(*arguments))


def time_kernel(job: Job) -> float:
    library = ctypes.CDLL(str(PEERS / "talk-kernel.so"))
    if library.talk_upload(job.patches.ctypes, len(job.patches), job.set):
        raise SystemExit("the peer could not use the GPU")
    seconds = median_seconds(library.talk_launch, library.talk_wait)
    library.talk_download(job.counts.ctypes)
    return seconds


def peers(case: Case) -> Iterator[tuple[str, float]]:
    if not case.row["case"].startswith("detect-filter"):
        return
    job = Job(case)
    if case.row["threads"]:
        timed = "the talk's loop, branch-free", time_loop(job, case.row["threads"])
    else:
        timed = "a kernel of the talk's shape", time_kernel(job)
    job.check()
    yield timed


if __name__ == "__main__":
    compare(__doc__, ["detect-filter-1", "detect-filter-777", "detect-filter"], peers)
