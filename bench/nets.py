"""Tercet's nets beside ONNX Runtime, OpenVINO, ncnn and PyTorch, with the same weights."""

from collections.abc import Iterator

import torch_peer
from harness import Case, compare, median_seconds, require_close

CASES = [
    *(f"{net}-infer-{size}" for net in ("xray", "colour", "padded") for size in ("1@1", "256")),
    "xray-train-32",
]


def runtime_times(case: Case) -> Iterator[tuple[str, float]]:
    """Each runtime at its best batch size, and either on all threads or as one worker a thread.

    One worker is timed alone, and the rest are taken to scale perfectly, which flatters the peer.
    """
    from runtime_peers import RUNTIMES  # a GPU host need not have them

    model = torch_peer.build(case, case.floats("weights")).eval()
    images = torch_peer.images_of(case)
    scores = case.floats("scores").reshape(len(images), -1)
    threads = case.row["threads"]
    ways = {(1, 1), (4, 1), (8, threads), (32, threads), (len(images), threads)}
    for name, prepare in RUNTIMES.items():
        times = {}
        for batch, own_threads in sorted(way for way in ways if way[0] <= len(images)):
            score = prepare(model, images[:batch], own_threads, case.folder)
            require_close(name, score(), scores[:batch], 1e-4)
            workers = min(threads // own_threads, len(images))
            label = f"{name}, batches of {batch}, {workers} x {own_threads} threads"
            times[label] = median_seconds(score) * len(images) / batch / workers
        yield min(times.items(), key=lambda item: item[1])


def peers(case: Case) -> Iterator[tuple[str, float]]:
    if "-train-" in case.row["case"]:
        return torch_peer.training_times(case)
    return runtime_times(case) if case.row["threads"] else torch_peer.scoring_times(case)


if __name__ == "__main__":
    compare(__doc__, CASES, peers)
