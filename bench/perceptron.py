"""Per-image descent beside PyTorch: its plain loop with clipping, and the blocked form.

Neither is run to the end. The plain loop's time is a sample of its steps times their number; the
blocked form's is its three large products, timed whole, and one epoch's steps times the epochs.
"""

import time
from collections.abc import Iterator

import torch
import torch_peer
from harness import Case, compare, median_seconds, require_close
from torch import nn

FIRST_RATE, RATE, CLIP = 1e-5, 1e-3, 5.0
LARGEST_WHOLE_SET = 4096


def plain_step_seconds(case: Case, device: str) -> float:
    model = torch_peer.build(case, case.floats("weights")).to(device)
    images = torch.from_numpy(torch_peer.images_of(case)).to(device)
    parameters = list(model.parameters())
    groups = [{"params": parameters[:2], "lr": FIRST_RATE}, {"params": parameters[2:], "lr": RATE}]
    optimizer = torch.optim.SGD(groups, fused=True)

    def step(index: int = 0) -> torch.Tensor:
        optimizer.zero_grad()
        score: torch.Tensor = model(images[index : index + 1])
        ((score - (index % 2 * 2 - 1)).square().sum() / 2).backward()
        nn.utils.clip_grad_norm_(parameters, CLIP)
        optimizer.step()
        return score.detach()

    scores = torch.cat([step(index) for index in range(len(images))])
    require_close("PyTorch", scores.cpu().numpy(), case.floats("scores"), 1e-3)
    return torch_peer.time_call(step, on_gpu=device == "cuda")


def blocked_seconds(case: Case) -> float:
    count = case.row["images"]
    first, first_bias, second, second_bias, third, third_bias = (
        parameter.detach()
        for parameter in torch_peer.build(case, case.floats("weights")).parameters()
    )
    images = torch.rand(count, first.shape[1]) * 2 - 1
    rows = torch.zeros(count, len(first))
    start = time.perf_counter()
    starts, gram = images @ first.T, images @ images.T
    first.addmm_(rows.T, images)
    products = time.perf_counter() - start

    def epoch() -> None:
        for i in range(count):
            outer = torch.addmv(starts[i], rows.T, gram[i]).add_(first_bias).clamp_(-1, 1)
            inner = torch.addmv(second_bias, second, outer).clamp_(-1, 1)
            error = float(torch.addmv(third_bias, third, inner)) - (i % 2 * 2 - 1)
            inner_delta = third[0] * error * (inner.abs() < 1)
            outer_delta = (inner_delta @ second) * (outer.abs() < 1)
            square = (
                float(outer_delta @ outer_delta) * (float(gram[i, i]) + 1)
                + float(inner_delta @ inner_delta) * (float(outer @ outer) + 1)
                + error**2 * (float(inner @ inner) + 1)
            )
            scale = CLIP / max(square**0.5, CLIP)
            rows[i].sub_(outer_delta, alpha=FIRST_RATE * scale)
            first_bias.sub_(outer_delta, alpha=FIRST_RATE * scale)
            second.addr_(inner_delta, outer, alpha=-RATE * scale)
            second_bias.sub_(inner_delta, alpha=RATE * scale)
            third[0].sub_(inner, alpha=RATE * scale * error)
            third_bias.sub_(RATE * scale * error)

    with torch.inference_mode():
        return products + median_seconds(epoch) * int(case.row["epochs"])


def peers(case: Case) -> Iterator[tuple[str, float]]:
    threads = case.row["threads"]
    torch.set_num_threads(max(threads, 1))
    yield (
        "PyTorch, plain",
        plain_step_seconds(case, "cpu" if threads else "cuda") * case.row["items"],
    )
    if threads and case.row["images"] <= LARGEST_WHOLE_SET:
        yield "PyTorch, blocked", blocked_seconds(case)


if __name__ == "__main__":
    compare(__doc__, ["sgd-2109x50"], peers)
