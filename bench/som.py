"""The nearest node and the maps' rules beside faiss, OpenBLAS, somoclu, XPySom, TorchSOM and
MiniSom on a processor, and beside PyTorch on a GPU. Each has the same rows, start and threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Any

import numpy as np
from harness import Case, Floats, compare, median_seconds, require_close

SEARCHES = ("nearest-8", "nearest-32", "nearest-1000", "nearest-20x100x8", "nearest-30011x391x13")
CASES = [*SEARCHES, "som-batch-100000x32", "som-batch-1000000x16", "som-online-32"]

# The maps' peers take a time in proportion to the rows, and minutes for a million.
PEER_ROWS = 20000
Times = Iterator[tuple[str, float]]


def require_same_winners(what: str, found: Any, case: Case) -> None:
    """A peer's expanded form of distance may turn a near tie the other way."""
    share = float(np.mean(np.ravel(found) != case.floats("winners").view(np.int32)))
    if share > 0.001:
        raise SystemExit(f"{what} has other winners than Tercet for {share:.2%} of the rows")


def seconds_of(call: Callable[[], object]) -> float:
    start = perf_counter()
    call()
    return perf_counter() - start


def blocked_product(data: Floats, codebook: Floats, threads: int, block: int) -> Any:
    """Each thread takes blocks of rows through a product and an argmax, within its cache."""
    nodes = np.vstack([codebook.T, -0.5 * (codebook * codebook).sum(axis=1)])
    winners = np.empty(len(data), np.intp)

    def search(thread: int) -> None:
        rows = np.ones((block, len(nodes)), np.float32)
        scores = np.empty((block, len(codebook)), np.float32)
        for top in range(thread * block, len(data), threads * block):
            count = min(block, len(data) - top)
            rows[:count, :-1] = data[top : top + count]
            np.matmul(rows[:count], nodes, scores[:count])
            scores[:count].argmax(axis=1, out=winners[top : top + count])

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(search, range(threads)))
    return winners


def search_on_processor(case: Case, data: Floats, codebook: Floats) -> Times:
    import faiss
    from threadpoolctl import threadpool_limits

    threads = case.row["threads"]
    with threadpool_limits(1):
        block = min(
            (128, 250, 1000),
            key=lambda block: seconds_of(lambda: blocked_product(data, codebook, threads, block)),
        )
        require_same_winners("OpenBLAS", blocked_product(data, codebook, threads, block), case)
        seconds = median_seconds(lambda: blocked_product(data, codebook, threads, block))
    yield "OpenBLAS and argmax", seconds
    with threadpool_limits(threads):
        require_same_winners("faiss", faiss.knn(data, codebook, 1)[1], case)
        yield f"faiss {faiss.__version__}", median_seconds(lambda: faiss.knn(data, codebook, 1))


def batch_on_processor(case: Case, data: Floats, codebook: Floats) -> Times:
    import somoclu
    import torch
    from threadpoolctl import threadpool_limits
    from torchsom.core import SOM
    from xpysom import XPySom

    side, radius, columns = case.row["side"], case.row["radius"], case.row["columns"]
    rows = data[:PEER_ROWS]
    share = len(rows) / len(data)
    torch.set_num_threads(case.row["threads"])
    with threadpool_limits(case.row["threads"]):
        first = somoclu.Somoclu(side, side, initialcodebook=codebook.copy())
        # It ends with a search of its own, which is no part of an epoch.
        few = rows[: PEER_ROWS // 4]
        one, three = (
            seconds_of(lambda n=n: first.train(few, n, radius, radius, "exponential"))  # type: ignore[misc]
            for n in (1, 3)
        )
        yield "somoclu, scaled", (three - one) / 2 * len(data) / len(few)

        def xpysom_epoch(batch: int) -> float:
            second = XPySom(side, side, columns, sigma=radius, n_parallel=batch, xp=np)
            return seconds_of(lambda: second.train(rows, 1))

        yield "XPySom, scaled", min(map(xpysom_epoch, (250, 1000, 4000))) / share

        def torchsom_epoch(batch: int) -> float:
            third = SOM(side, side, columns, 1, batch, radius, device="cpu")
            return seconds_of(lambda: third.fit(torch.from_numpy(rows), verbose=False))

        yield "TorchSOM, scaled", min(map(torchsom_epoch, (250, 2000))) / share


def online_on_processor(case: Case, data: Floats) -> Times:
    from minisom import MiniSom

    side = case.row["side"]
    som = MiniSom(side, side, case.row["columns"], sigma=side / 4, learning_rate=0.25)
    yield "MiniSom", min(seconds_of(lambda: som.train(data, len(data))) for _ in range(3))


def on_gpu(case: Case, data: Floats, codebook: Floats) -> Times:
    import torch
    from torch_peer import time_call

    rows, nodes = torch.from_numpy(data).cuda(), torch.from_numpy(codebook).cuda()

    def search() -> Any:
        return torch.addmm(-0.5 * nodes.square().sum(dim=1), rows, nodes.T).argmax(dim=1)

    if "radius" not in case.row:
        require_same_winners("PyTorch", search().cpu().numpy(), case)
        yield "PyTorch, product and argmax", time_call(search, on_gpu=True)
        return

    side, radius = case.row["side"], case.row["radius"]
    places = torch.cartesian_prod(torch.arange(side), torch.arange(side)).cuda()
    squared = (places[:, None] - places).square().sum(dim=2)
    counted = torch.nn.functional.pad(rows, (0, 1), value=1)

    def epoch() -> Any:
        influence = torch.exp(-2 * squared / radius**2) * (squared <= radius**2)
        totals = counted.new_zeros(len(nodes), counted.shape[1]).index_add_(0, search(), counted)
        sums = influence @ totals
        return torch.where(sums[:, -1:] > 0, sums[:, :-1] / sums[:, -1:], nodes)

    require_close("PyTorch", epoch().cpu().numpy(), case.floats("result"), 1e-3)
    yield "PyTorch, a batch map", time_call(epoch, on_gpu=True)


def peers(case: Case) -> Times:
    data, codebook = (
        case.floats(part).reshape(-1, case.row["columns"]) for part in ("data", "codebook")
    )
    if case.row["case"].startswith("som-online"):
        return online_on_processor(case, data) if case.row["threads"] else iter(())
    if not case.row["threads"]:
        return on_gpu(case, data, codebook)
    if "radius" in case.row:
        return batch_on_processor(case, data, codebook)
    return search_on_processor(case, data, codebook)


if __name__ == "__main__":
    compare(__doc__, CASES, peers)
