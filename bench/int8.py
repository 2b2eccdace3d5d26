"""Tercet's int8 nets beside its own fp32, and beside int8 in ONNX Runtime, OpenVINO and ncnn."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import nncf
import numpy as np
import openvino
import runtime_peers
import torch
import torch_peer
from harness import Case, Floats, compare, run_tercet
from onnxruntime import quantization
from runtime_peers import Scorer, export_onnx
from torch import nn

CASES = ["xray-int8-1@1", "xray-int8-256"]
TOLERANCE = 0.15  # each library rounds in its own way, and the weights are random
INT8_TAG = (0x000D4B38).to_bytes(4, "little")  # before ncnn's weights


class Feed(quantization.CalibrationDataReader):
    def __init__(self, images: Floats) -> None:
        self.batches = iter([{"images": images}])

    def get_next(self) -> dict[str, Floats] | None:
        return next(self.batches, None)


def with_onnx_runtime(
    form: str, model: nn.Sequential, images: Floats, threads: int, folder: Path
) -> Scorer:
    tidied, path = str(folder / "tidied.onnx"), str(folder / "int8.onnx")
    quantization.quant_pre_process(
        export_onnx(model, images, folder), tidied, skip_symbolic_shape=True
    )
    quantization.quantize_static(
        tidied,
        path,
        Feed(images),
        quant_format=quantization.QuantFormat[form],
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
    )
    return runtime_peers.onnx_runtime_scorer(path, images, threads)


def with_openvino(model: nn.Sequential, images: Floats, threads: int, folder: Path) -> Scorer:
    floats = openvino.Core().read_model(export_onnx(model, images, folder))
    quantized = nncf.quantize(floats, nncf.Dataset([images]), subset_size=1)
    return runtime_peers.openvino_scorer(quantized, images, threads)


def with_ncnn(model: nn.Sequential, images: Floats, threads: int, folder: Path) -> Scorer:
    """The file that ncnn2int8 would write, with its requantisation fused where ncnn can."""
    scales = {
        layer: 127 / float(model[:index](torch.from_numpy(images)).detach().abs().max())
        for index, layer in enumerate(model)
        if isinstance(layer, nn.Conv2d | nn.Linear)
    }

    def encode(layer: nn.Conv2d | nn.Linear) -> tuple[str, bytes]:
        assert layer.bias is not None
        weights = layer.weight.detach().numpy().reshape(len(layer.weight), -1)
        gains = 127 / np.abs(weights).max(axis=1)
        rounded = np.rint(weights * gains[:, None]).astype(np.int8).tobytes()
        parts = [*layer.bias.tolist(), *gains, scales[layer]]
        following = [*model[[*model].index(layer) + 1 :]]
        following = [other for other in following if not isinstance(other, nn.ReLU)]
        fuses = isinstance(layer, nn.Conv2d) and following[0] in scales
        parts += [scales[following[0]]] if fuses else []
        stored = INT8_TAG + rounded + bytes(-len(rounded) % 4)
        return f" 8={101 if fuses else 1}", stored + np.array(parts, np.float32).tobytes()

    runtime_peers.write_ncnn(model, folder, encode)
    return runtime_peers.ncnn_scorer(images, threads, folder)


RUNTIMES: dict[str, Callable[[nn.Sequential, Floats, int, Path], Scorer]] = {
    "ONNX Runtime QDQ": partial(with_onnx_runtime, "QDQ"),
    "ONNX Runtime QOperator": partial(with_onnx_runtime, "QOperator"),
    "OpenVINO": with_openvino,
    "ncnn": with_ncnn,
}


def peers(case: Case) -> Iterator[tuple[str, float]]:
    name, device = case.row["case"].replace("int8", "infer"), case.row["device"]
    floats = run_tercet(case.program, name, device, case.row["threads"], case.folder)
    yield f"Tercet {floats.row['device']}, fp32", floats.row["seconds"]
    model = torch_peer.build(case, case.floats("weights")).eval()
    yield from runtime_peers.best_times(case, model, RUNTIMES, TOLERANCE)


if __name__ == "__main__":
    compare(__doc__, CASES, peers)
