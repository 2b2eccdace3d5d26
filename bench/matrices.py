"""Tercet's matrix product and transposition beside OpenBLAS (through NumPy) or cuBLAS (through
PyTorch), on the same matrices. Transposition is also set beside a plain copy."""

from collections.abc import Iterator

import numpy as np
from harness import Case, Floats, compare, median_seconds, require_close

SQUARES = (256, 512, 1000, 1024, 1536, 2048)
THIN = ("1x2048x2048", "16384x288x32", "288x16384x32", "32x150528x256")
CASES = [*(f"gemm-{size}" for size in (*SQUARES, *THIN)), "transpose-4096"]


def on_processor(case: Case, a: Floats, b: Floats) -> Iterator[tuple[str, float]]:
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import threadpool_info, threadpool_limits

    threads = case.row["threads"]
    c = np.empty((len(a), b.shape[1]), np.float32)
    if case.row["case"].startswith("transpose"):
        yield "NumPy", median_seconds(lambda: np.copyto(c, a.T))
        require_close("NumPy", c, case.floats("c"), 0)
        parts = np.array_split(c, threads), np.array_split(a, threads)
        with ThreadPoolExecutor(threads) as pool:
            yield "a copy", median_seconds(lambda: list(pool.map(np.copyto, *parts)))
        return
    kernel = next(pool for pool in threadpool_info() if pool["internal_api"] == "openblas")
    with threadpool_limits(threads):
        require_close("OpenBLAS", np.matmul(a, b, c), case.floats("c"), 1e-5)
        seconds = median_seconds(lambda: np.matmul(a, b, c))
    yield f"OpenBLAS {kernel['version']}, {kernel['architecture']}", seconds


def on_gpu(case: Case, a: Floats, b: Floats) -> Iterator[tuple[str, float]]:
    import torch
    from torch_peer import time_call

    left, right = torch.from_numpy(a).cuda(), torch.from_numpy(b).cuda()
    c = left @ right
    if case.row["case"].startswith("transpose"):
        yield "PyTorch", time_call(lambda: c.copy_(left.T), on_gpu=True)
        require_close("PyTorch", c.cpu().numpy(), case.floats("c"), 0)
        yield "a copy", time_call(lambda: c.copy_(left), on_gpu=True)
        return
    require_close("cuBLAS", c.cpu().numpy(), case.floats("c"), 1e-5)
    yield "cuBLAS", time_call(lambda: torch.matmul(left, right, out=c), on_gpu=True)


def peers(case: Case) -> Iterator[tuple[str, float]]:
    rows, depth, columns = map(int, case.row["sizes"])
    a, b = case.floats("a").reshape(rows, depth), case.floats("b").reshape(depth, columns)
    return on_processor(case, a, b) if case.row["threads"] else on_gpu(case, a, b)


if __name__ == "__main__":
    compare(__doc__, CASES, peers)
