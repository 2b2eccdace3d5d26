"""A net in the CPU inference runtimes. Each gives a call that scores one fixed batch."""

from collections.abc import Callable
from pathlib import Path

import ncnn
import numpy as np
import onnxruntime
import openvino
import torch
from harness import Floats
from torch import nn

Scorer = Callable[[], Floats]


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
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(export_onnx(model, images, folder), options)
    scores: Floats = session.run(None, {"images": images})[0]
    binding = session.io_binding()
    binding.bind_cpu_input("images", images)
    binding.bind_output("scores", "cpu", 0, np.float32, scores.shape, scores.ctypes.data)

    def score() -> Floats:
        session.run_with_iobinding(binding)
        return scores

    return score


def with_openvino(model: nn.Sequential, images: Floats, threads: int, folder: Path) -> Scorer:
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
    compiled = openvino.Core().compile_model(export_onnx(model, images, folder), "CPU", settings)
    request = compiled.create_infer_request()
    request.set_input_tensor(openvino.Tensor(images))
    scores: Floats = request.get_output_tensor().data
    infer = openvino._pyopenvino.InferRequest.infer  # the wrapper adds microseconds of Python

    def score() -> Floats:
        infer(request, {}, True, False)
        return scores

    return score


def write_ncnn(model: nn.Sequential, folder: Path) -> None:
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
            tensors = (layer.weight, layer.bias)
            weights += bytes(4) + b"".join(t.detach().numpy().tobytes() for t in tensors)
    (folder / "net.param").write_text("\n".join(["7767517", f"{len(lines)} {len(lines)}", *lines]))
    (folder / "net.bin").write_bytes(weights)


def with_ncnn(model: nn.Sequential, images: Floats, threads: int, folder: Path) -> Scorer:
    write_ncnn(model, folder)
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
