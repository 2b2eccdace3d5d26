"""Separable filtering (13 taps each way) and resampling beside OpenCV."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np
from harness import Case, Floats, compare, median_seconds, require_close

CASES = [
    *(f"separable-{side}" for side in (16, 333, 2048)),
    *(f"halve-mean-{side}" for side in (16, 334, 4096)),
    *(f"double-{side}" for side in (16, 333, 2048)),
]


def opencv_call(case: Case, picture: Floats, out: Floats) -> Callable[[], object] | None:
    name = case.row["case"]
    if name.startswith("separable"):
        taps = case.floats("taps")
        return partial(cv2.sepFilter2D, picture, -1, taps, taps, out, borderType=cv2.BORDER_REFLECT)
    if name.startswith("double"):
        return partial(cv2.resize, picture, out.shape, out, interpolation=cv2.INTER_NEAREST)
    if name.startswith("halve-mean") and len(picture) % 2 == 0:
        return partial(cv2.resize, picture, out.shape, out, interpolation=cv2.INTER_AREA)
    return None  # it has no halving by the maximum, and spreads an odd row over all the others


def peers(case: Case) -> Iterator[tuple[str, float]]:
    cv2.setNumThreads(case.row["threads"])
    values, last_row = case.floats("picture"), case.floats("last_row")
    picture = values.reshape(math.isqrt(len(values)), -1)
    out = np.empty((len(last_row), len(last_row)), np.float32)
    if call := opencv_call(case, picture, out):
        yield "OpenCV", median_seconds(call)
        require_close("OpenCV", out[-1], last_row, 1e-5)


if __name__ == "__main__":
    compare(__doc__, CASES, peers)
