"""A net in the CPU inference runtimes. Each gives a call that scores one fixed batch."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import ncnn
import numpy as np
import onnxruntime
import openvino
import torch
import torch_peer
from harness import Case, Floats, median_seconds, require_close
from torch import nn

Scorer = Callable[[], Floats]
Runtime = Callable[[nn.Sequential, Floats, int, Path], Scorer]
Encoder = Callable[[nn.Conv2d | nn.Linear], tuple[str, bytes]]  # further settings, and weights


def export_onnx(model: nn.Sequential, images: Floats, folder: Path) -> str:
    path = str(folder / f"batch-{len(images)}.onnx")
    torch.onnx.export(
        model,
        (torch.from_numpy(images),),
        path,
        dynamo=False,
        input_names=["images"],
        output_names=["scores"],
    )
    return path


def with_onnx_runtime(model: nn.Sequential, images: Floats, threads: int, folder: Path) -> Scorer:
    return onnx_runtime_scorer(export_onnx(model, images, folder), images, threads)


def onnx_runtime_scorer(path: str, images: Floats, threads: int) -> Scorer:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options)
    scores: Floats = session.run(None, {"images": images})[0]
    binding = session.io_binding()
    binding.bind_cpu_input("images", images)
    binding.bind_output("scores", "cpu", 0, np.float32, scores.shape, scores.ctypes.data)

    def score() -> Floats:
        session.run_with_iobinding(binding)
        return scores

    return score


def with_openvino(model: nn.Sequential, images: Floats, threads: int, folder: Path) -> Scorer:
    return openvino_scorer(export_onnx(model, images, folder), images, threads)


def openvino_scorer(model: str | openvino.Model, images: Floats, threads: int) -> Scorer:
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
    compiled = openvino.Core().compile_model(model, "CPU", settings)
    request = compiled.create_infer_request()
    request.set_input_tensor(openvino.Tensor(images))
    scores: Floats = request.get_output_tensor().data
    infer = openvino._pyopenvino.InferRequest.infer  # the wrapper adds microseconds of Python

    def score() -> Floats:
        infer(request, {}, True, False)
        return scores

    return score


def encode_floats(layer: nn.Conv2d | nn.Linear) -> tuple[str, bytes]:
    return "", bytes(4) + b"".join(t.detach().numpy().tobytes() for t in layer.parameters())


def write_ncnn(model: nn.Sequential, folder: Path, encode: Encoder) -> None:
    """Each ReLU is folded into the layer before, as ncnn's own optimiser would."""
    lines = ["Input input 0 1 blob0"]
    weights = b""
    for layer, following in zip(model, [*model, None][1:], strict=True):
        link = f"layer{len(lines)} 1 1 blob{len(lines) - 1} blob{len(lines)}"
        relu = int(isinstance(following, nn.ReLU))
        if isinstance(layer, nn.MaxPool2d):
            lines.append(f"Pooling {link} 0=0 1=2 2=2 5=1")
        elif isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
            outputs, count = len(layer.weight), layer.weight.numel()
            lines.append(
                f"Convolution {link} 0={outputs} 1=3 4={layer.padding[0]} 5=1 6={count} 9={relu}"
                if isinstance(layer, nn.Conv2d)
                else f"InnerProduct {link} 0={outputs} 1=1 2={count} 9={relu}"
            )
            settings, stored = encode(layer)
            lines[-1] += settings
            weights += stored
    (folder / "net.param").write_text("\n".join(["7767517", f"{len(lines)} {len(lines)}", *lines]))
    (folder / "net.bin").write_bytes(weights)


def with_ncnn(model: nn.Sequential, images: Floats, threads: int, folder: Path) -> Scorer:
    write_ncnn(model, folder, encode_floats)
    return ncnn_scorer(images, threads, folder)


def ncnn_scorer(images: Floats, threads: int, folder: Path) -> Scorer:
    net = ncnn.Net()
    net.opt.num_threads = threads
    net.opt.use_fp16_storage = net.opt.use_fp16_packed = net.opt.use_bf16_storage = False
    net.opt.blob_allocator = pools[0]
    net.opt.workspace_allocator = pools[1]
    net.load_param(str(folder / "net.param"))
    net.load_model(str(folder / "net.bin"))
    output = net.output_names()[0]
    inputs = [ncnn.Mat(image).clone() for image in images]

    def score_one(image: ncnn.Mat) -> Floats:
        extractor = net.create_extractor()
        extractor.input("blob0", image)
        return np.array(extractor.extract(output)[1])

    return lambda: score_one(inputs[0]) if len(inputs) == 1 else np.stack([*map(score_one, inputs)])


pools = (ncnn.UnlockedPoolAllocator(), ncnn.PoolAllocator())

RUNTIMES = {"ONNX Runtime": with_onnx_runtime, "OpenVINO": with_openvino, "ncnn": with_ncnn}


def best_times(
    case: Case, model: nn.Sequential, runtimes: Mapping[str, Runtime], tolerance: float
) -> Iterator[tuple[str, float]]:
    """Each runtime at its best batch size, and either on all threads or as one worker a thread.

    One worker is timed alone, and the rest are taken to scale perfectly, which flatters the peer.
    """
    images = torch_peer.images_of(case)
    scores = case.floats("scores").reshape(len(images), -1)
    threads = case.row["threads"]
    ways = {(1, 1), (4, 1), (8, threads), (32, threads), (len(images), threads)}
    for name, prepare in runtimes.items():
        times = []
        for batch, own_threads in sorted(way for way in ways if way[0] <= len(images)):
            score = prepare(model, images[:batch], own_threads, case.folder)
            require_close(name, score(), scores[:batch], tolerance)
            workers = min(threads // own_threads, len(images))
            times.append(median_seconds(score) * len(images) / batch / workers)
        yield name, min(times)
