"""Tercet's matrix product and transposition beside OpenBLAS (through NumPy) or cuBLAS (through
PyTorch), and CLBlast, on the same matrices. Transposition is also set beside a plain copy."""

import ctypes
from collections.abc import Iterator

import numpy as np
from harness import Case, Floats, compare, median_seconds, require_close, run_tercet

SQUARES = (256, 512, 1000, 1024, 1536, 2048)
THIN = ("1x2048x2048", "16384x288x32", "288x16384x32", "32x150528x256")
CASES = [*(f"gemm-{size}" for size in (*SQUARES, *THIN)), "transpose-4096"]
ROW_MAJOR, NOT_TRANSPOSED = 101, 111


def clblast_seconds(case: Case, a: Floats, b: Floats) -> float:
    import pyopencl
    from pyopencl import array

    queue = pyopencl.CommandQueue(pyopencl.Context(dev_type=pyopencl.device_type.CPU))
    matrices = [array.to_device(queue, m) for m in (a, b, np.zeros_like(a))]
    side, one, zero = ctypes.c_size_t(len(a)), ctypes.c_float(1), ctypes.c_float(0)
    left, right, result = (
        (ctypes.c_void_p(m.data.int_ptr), ctypes.c_size_t(0), side) for m in matrices
    )
    forms = ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED
    where = ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None
    arguments = (*forms, side, side, side, one, *left, *right, zero, *result, *where)
    multiply = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    seconds = median_seconds(lambda: multiply(*arguments), queue.finish)
    require_close("CLBlast", matrices[2].get(), case.floats("c"), 1e-5)
    return seconds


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
    yield f"OpenBLAS for {kernel['architecture']}", seconds
    if len(a) == len(b) == b.shape[1]:
        name = f"sequential-{len(a)}"
        sequential = run_tercet(case.program, name, "simd", 1, case.folder)
        yield "Tercet's sequential reference", sequential.row["seconds"]
    if case.row["case"] == "gemm-1024":
        yield "CLBlast on POCL", clblast_seconds(case, a, b)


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
    a, b = case.floats("a").reshape(rows, depth), case.floats("b")
    is_turned = case.row["case"].startswith("gemmt")
    b = b.reshape(columns, depth).T if is_turned else b.reshape(depth, columns)
    return on_processor(case, a, b) if case.row["threads"] else on_gpu(case, a, b)


if __name__ == "__main__":
    compare(__doc__, CASES, peers)
