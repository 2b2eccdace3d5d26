"""A training step of the paper's first classifier (10 x 20, 476 inputs) beside PyTorch's."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

import torch
from harness import Case, compare, require_close
from torch import nn
from torch_peer import time_call

INPUTS, UNITS, GROUPS = 477, 20, 10


class Loss(nn.Module):
    """Half the summed squared error. The last input is 1, and stands for the bias."""

    def __init__(self, weights: torch.Tensor) -> None:
        super().__init__()
        self.weights = nn.Parameter(weights.clone())

    def forward(self, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        # Sums of logarithms: PyTorch's derivative of a product is slower, and cannot be in a graph.
        logs = nn.functional.logsigmoid(inputs @ self.weights).view(-1, UNITS, GROUPS)
        none = torch.log1p(-logs.sum(1).exp()).sum(1).exp()
        return (1 - none - targets).square().sum() / 2


class Step(nn.Module):
    """The whole step with its derivative written out, for the compiler to fuse as one graph."""

    def __init__(self, weights: torch.Tensor) -> None:
        super().__init__()
        self.weights = nn.Parameter(weights.clone(), requires_grad=False)
        self.momenta = nn.Parameter(torch.zeros_like(weights), requires_grad=False)

    def forward(self, inputs: torch.Tensor, targets: torch.Tensor) -> None:
        units = torch.sigmoid(inputs @ self.weights).view(-1, UNITS, GROUPS)
        groups = units.prod(1, keepdim=True)
        none = (1 - groups).prod(2, keepdim=True)
        error = 1 - none - targets.view(-1, 1, 1)
        deltas = error * none * groups / (1 - groups) * (1 - units)
        self.momenta.mul_(0.5).add_(inputs.T @ deltas.flatten(1))
        self.weights.sub_(self.momenta, alpha=1e-7)


def autograd_step(loss: Callable[[], torch.Tensor], optimizer: torch.optim.Optimizer) -> None:
    optimizer.zero_grad()
    loss().backward()
    optimizer.step()


def compiled(module: nn.Module) -> nn.Module:
    torch.compiler.reset()
    return cast(nn.Module, torch.compile(module, dynamic=False))


def peers(case: Case) -> Iterator[tuple[str, float]]:
    device = "cpu" if case.row["threads"] else "cuda"
    torch.set_num_threads(max(case.row["threads"], 1))
    samples = torch.from_numpy(case.floats("samples")).view(-1, INPUTS + 1).to(device)
    weights = torch.from_numpy(case.floats("weights")).view(INPUTS, -1).to(device)
    batch = samples[:, :INPUTS].contiguous(), 0.1 + 0.8 * samples[:, INPUTS]

    loss = Loss(weights)
    fast_loss = partial(compiled(loss), *batch)
    optimizer = torch.optim.SGD(loss.parameters(), 1e-7, momentum=0.5, fused=True)
    yield (
        "PyTorch, compiled, autograd",
        time_call(partial(autograd_step, fast_loss, optimizer), device == "cuda"),
    )

    step = Step(weights)
    fast_step = partial(compiled(step), *batch)
    fast_step()
    require_close("the gradient", step.momenta.cpu().numpy(), case.floats("gradient"), 1e-4)
    yield "PyTorch, compiled, derivative by hand", time_call(fast_step, device == "cuda")


if __name__ == "__main__":
    compare(__doc__, ["ldnn-batch-100", "ldnn-batch-2048"], peers)
