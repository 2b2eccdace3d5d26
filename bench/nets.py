"""Tercet's nets beside ONNX Runtime, OpenVINO, ncnn and PyTorch, with the same weights."""

from collections.abc import Iterator

import torch_peer
from harness import Case, compare

CASES = [
    *(f"{net}-infer-{size}" for net in ("xray", "colour", "padded") for size in ("1@1", "256")),
    "xray-infer-37",
    "xray-train-32",
    "mlp-train-32",
]


def runtime_times(case: Case) -> Iterator[tuple[str, float]]:
    from runtime_peers import RUNTIMES, best_times  # a GPU host need not have them

    return best_times(case, torch_peer.build(case, case.floats("weights")).eval(), RUNTIMES, 1e-4)


def peers(case: Case) -> Iterator[tuple[str, float]]:
    if "-train-" in case.row["case"]:
        return torch_peer.training_times(case)
    return runtime_times(case) if case.row["threads"] else torch_peer.scoring_times(case)


if __name__ == "__main__":
    compare(__doc__, CASES, peers)
