"""A benchmark's net in PyTorch, with Tercet's weights, and PyTorch's times for it."""

import copy
import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

import numpy as np
import torch
from harness import Case, Floats, median_seconds, require_close
from torch import nn

torch.backends.cudnn.benchmark = True
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_tf32 = False

# Otherwise glibc hands each large tensor back to the system, and a step is mostly page faults.
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
ctypes.CDLL(None).mallopt(M_MMAP_MAX, 0)


def build(case: Case, weights: Floats) -> nn.Sequential:
    """Tercet keeps channels innermost; PyTorch's weights have them outermost."""
    model = nn.Sequential()
    height, width, channels = case.row["input"]
    rest = torch.from_numpy(weights)
    for text in case.row["layers"].split(", "):
        kind, *settings = text.split()
        if kind not in ("conv", "dense"):
            model.append({"relu": nn.ReLU(), "hardtanh": nn.Hardtanh()}.get(kind, nn.MaxPool2d(2)))
            height, width = (height // 2, width // 2) if kind == "maxpool" else (height, width)
            continue
        outputs = int(settings[0])
        layer: nn.Conv2d | nn.Linear
        if kind == "conv":
            padding = int("pad=1" in settings)
            layer, window = nn.Conv2d(channels, outputs, 3, padding=padding), (3, 3)
            height, width = height + 2 * padding - 2, width + 2 * padding - 2
        else:
            if not any(isinstance(earlier, nn.Flatten) for earlier in model):
                model.append(nn.Flatten())
            layer, window = nn.Linear(height * width * channels, outputs), (height, width)
            height = width = 1
        count = layer.weight.numel()
        weight = rest[:count].reshape(*window, channels, outputs).permute(3, 2, 0, 1)
        bias, rest = rest[count : count + outputs], rest[count + outputs :]
        layer.load_state_dict({"weight": weight.reshape(layer.weight.shape), "bias": bias})
        model.append(layer)
        channels = outputs
    return model


def images_of(case: Case) -> Floats:
    images = case.floats("images").reshape(-1, *case.row["input"])
    return np.ascontiguousarray(images.transpose(0, 3, 1, 2))


def loss_of(
    model: Callable[[torch.Tensor], torch.Tensor], images: torch.Tensor, labels: torch.Tensor
) -> torch.Tensor:
    scores = model(images)
    if scores.shape[1] == 1:
        return nn.functional.binary_cross_entropy_with_logits(scores[:, 0], labels.float())
    return nn.functional.cross_entropy(scores, labels)


def time_call(call: Callable[[], object], on_gpu: bool) -> float:
    """On a GPU, the call is captured in a CUDA graph."""
    if not on_gpu:
        return median_seconds(call)
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            call()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        call()
    return median_seconds(graph.replay, torch.cuda.synchronize)


def set_ups(
    case: Case, dtype: torch.dtype = torch.float32
) -> Iterator[tuple[str, nn.Module, torch.Tensor]]:
    """The net and its images in both layouts, and compiled."""
    device = "cpu" if case.row["threads"] else "cuda"
    torch.set_num_threads(max(case.row["threads"], 1))
    model = build(case, case.floats("weights")).to(device, dtype)
    images = torch.from_numpy(images_of(case)).to(device, dtype)
    yield "PyTorch", copy.deepcopy(model), images
    if isinstance(model[0], nn.Conv2d):
        last = copy.deepcopy(model).to(memory_format=torch.channels_last)
        yield "PyTorch, channels last", last, images.contiguous(memory_format=torch.channels_last)
    torch.compiler.reset()
    compiled = torch.compile(model, dynamic=False, mode="max-autotune-no-cudagraphs")
    yield "PyTorch, compiled", cast(nn.Module, compiled), images


def scoring_times(case: Case) -> Iterator[tuple[str, float]]:
    """Tercet's fp16 and int8 are both set beside PyTorch's fp16, its fastest here."""
    is_narrow = "-fp16-" in case.row["case"] or "-int8-" in case.row["case"]
    with torch.no_grad():
        for label, model, images in set_ups(case, torch.float16 if is_narrow else torch.float32):
            scores = model(images).float().cpu().numpy()
            require_close(label, scores, case.floats("scores"), 0.1 if is_narrow else 1e-4)
            yield label, time_call(partial(model, images), images.is_cuda)


def check_gradient(case: Case) -> float:
    """Tercet dumps the gradient of the first two images; this is PyTorch's, in doubles."""
    model = build(case, case.floats("weights")).double()
    images = torch.from_numpy(images_of(case)[:2]).double()
    loss_of(model, images, torch.arange(len(images)) % 2).backward()
    theirs = torch.cat([p.grad.ravel() for p in model.parameters() if p.grad is not None])
    ours = torch.cat(
        [p.detach().ravel() for p in build(case, case.floats("gradient")).parameters()]
    )
    return require_close("the gradient", ours.numpy(), theirs.numpy(), 1e-3)


def step(
    model: nn.Module, optimizer: torch.optim.Optimizer, images: torch.Tensor, labels: torch.Tensor
) -> None:
    optimizer.zero_grad()
    loss_of(model, images, labels).backward()
    optimizer.step()


def training_times(case: Case) -> Iterator[tuple[str, float]]:
    print(f"The gradient is PyTorch's to a relative error of {check_gradient(case):.1e}.")
    for label, model, images in set_ups(case):
        labels = torch.arange(len(images), device=images.device) % 2
        optimizer = torch.optim.Adam(
            model.parameters(), 1e-5, fused=True, capturable=images.is_cuda
        )
        yield label, time_call(partial(step, model, optimizer, images, labels), images.is_cuda)
