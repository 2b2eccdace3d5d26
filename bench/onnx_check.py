"""Holds `import` and `export` to ONNX Runtime, on nets as PyTorch and Keras export them."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
from harness import Floats
from PIL import Image

HEIGHT, WIDTH, PICTURES = 20, 24, 8
TOLERANCE = 1e-5  # of a probability


class Net(NamedTuple):
    """An exported net, and what it must be fed."""

    name: str
    path: Path
    white: float = 1
    mean: tuple[float, ...] = (0,)
    is_bgr: bool = False
    options: tuple[str, ...] = ()


def torch_nets(folder: Path) -> Iterator[Net]:
    import torch
    from torch import nn

    class ByHand(nn.Sequential):
        """Scaling, `view` and functions, as in a hand-written `forward`."""

        def forward(self, x: torch.Tensor) -> torch.Tensor:
            x = (x - torch.tensor([0.4, 0.5, 0.6]).view(1, 3, 1, 1)) / 0.25
            x = nn.functional.max_pool2d(torch.tanh(self[0](x)), 2)
            return self[1](x.view(x.size(0), -1)).log_softmax(1)

    def block(inputs: int, outputs: int, **settings: Any) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, 3, **settings), nn.BatchNorm2d(outputs), nn.ReLU()]

    torch.manual_seed(1)
    models = {
        "plain": nn.Sequential(
            *block(1, 8), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(792, 9), nn.Dropout(),
            nn.ReLU(), nn.Linear(9, 1), nn.Sigmoid(),
        ),
        "pooled": nn.Sequential(
            *block(3, 6, stride=2, padding=1, bias=False), nn.AvgPool2d(2),
            nn.Conv2d(6, 5, (1, 3), padding="same"), nn.ReLU6(), nn.BatchNorm2d(5),
            *block(5, 4, padding=1), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(4, 3),
        ),
        "perceptron": nn.Sequential(
            nn.Flatten(), nn.Linear(1440, 7, bias=False), nn.BatchNorm1d(7), nn.Hardtanh(),
            nn.Linear(7, 2), nn.Softmax(1),
        ),
        "by-hand": ByHand(nn.Conv2d(3, 4, 5), nn.Linear(320, 4)),
    }  # fmt: skip
    for name, model in models.items():
        for key, tensor in model.state_dict().items():
            if "running" in key:
                tensor.uniform_(0.1, 0.5)
        example = (torch.zeros(2, 1 if name == "plain" else 3, HEIGHT, WIDTH),)
        for dynamo in (False, True):
            path = folder / f"{name}-{dynamo}.onnx"
            settings: dict[str, Any] = {"input_names": ["x"], "dynamic_axes": {"x": {0: "n"}}}
            torch.onnx.export(model.eval(), example, path, dynamo=dynamo, verbose=False, **settings)
            net = Net(f"PyTorch {'dynamo' if dynamo else 'TorchScript'}, {name}", path)
            if name == "pooled":
                options = ("--white", "255", "--mean", "104,117,123", "--bgr")
                net = net._replace(white=255, mean=(104, 117, 123), is_bgr=True, options=options)
            yield net


def keras_nets(folder: Path) -> Iterator[Net]:
    import keras
    from keras import layers as kl

    keras.utils.set_random_seed(1)
    models = {
        "rescaling": [
            kl.Input((HEIGHT, WIDTH, 1)), kl.Rescaling(1 / 255),
            kl.Conv2D(6, 3, padding="same", activation="relu"), kl.BatchNormalization(),
            kl.MaxPooling2D(), kl.Conv2D(5, 3, strides=2, padding="same", use_bias=False),
            kl.BatchNormalization(), kl.ReLU(), kl.AveragePooling2D(2), kl.Flatten(),
            kl.Dense(7, activation="tanh"), kl.Dropout(0.2), kl.Dense(1, activation="sigmoid"),
        ],
        "pooled": [
            kl.Input((HEIGHT, WIDTH, 3)), kl.ZeroPadding2D(2), kl.Conv2D(6, 5, activation="relu"),
            kl.GlobalAveragePooling2D(), kl.Dense(5, activation="relu"), kl.BatchNormalization(),
            kl.Dense(3, activation="softmax"),
        ],
    }  # fmt: skip
    random = np.random.default_rng(1)
    for name, layers in models.items():
        model = keras.Sequential(layers)
        for weight in model.weights:
            if len(weight.shape) == 1:
                least = 0.1 if "variance" in weight.name else -0.5
                weight.assign(random.uniform(least, 1, weight.shape))
        model(np.zeros((1, *model.input_shape[1:])))
        path = folder / f"{name}.onnx"
        model.export(str(path), format="onnx", verbose=False)
        yield Net(f"Keras, {name}", path, white=255 if name == "rescaling" else 1)


def probabilities_of(path: Path, images: Any) -> Floats:
    """ONNX Runtime's answers, for images with their channels last."""
    session = onnxruntime.InferenceSession(path)
    port = session.get_inputs()[0]
    fed = images.transpose(0, 3, 1, 2) if port.shape[1] in (1, 3) else images
    scores: Floats = session.run(None, {port.name: fed.astype(np.float32)})[0]
    ending = onnx.load(path).graph.node[-1].op_type
    if ending == "Sigmoid":
        return np.hstack([1 - scores, scores])
    odds = scores if ending == "Softmax" else np.exp(scores - scores.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def require_alike(what: str, program: str, model: Path, files: list[Path], theirs: Floats) -> None:
    rows = json.loads(run(program, "predict", model, *files, "--json", "--device", "simd"))
    ours = np.array([list(row["probabilities"].values()) for row in rows])
    error = np.abs(ours - theirs).max()
    print(f"{what:48} differs by {error:.1e}; pictures differ by {np.ptp(theirs, 0).max():.1e}")
    if not error <= TOLERANCE:
        raise SystemExit(1)


def save_pictures(pixels: Any, folder: Path) -> list[Path]:
    files = [folder / f"{index}.png" for index in range(len(pixels))]
    for picture, file in zip(pixels, files, strict=True):
        Image.fromarray(picture.squeeze()).save(file)
    return files


def check_export(name: str, program: str, model: Path, pixels: Any, folder: Path) -> None:
    files, path, back = save_pictures(pixels, folder), folder / "ours.onnx", folder / "back"
    run(program, "export", model, "-o", path)
    onnx.checker.check_model(path, full_check=True)
    theirs = probabilities_of(path, pixels / 255)
    require_alike(f"{name}, exported", program, model, files, theirs)
    run(program, "import", path, "-o", back)
    require_alike(f"{name}, read back", program, back, files, theirs)


def check_import(net: Net, program: str, folder: Path) -> None:
    channels = 3 if 3 in onnxruntime.InferenceSession(net.path).get_inputs()[0].shape else 1
    random = np.random.default_rng(2)
    ceilings = random.integers(32, 256, (PICTURES, 1, 1, channels))
    pixels = random.integers(0, ceilings, (PICTURES, HEIGHT, WIDTH, channels)).astype(np.uint8)
    fed = pixels[..., :: -1 if net.is_bgr else 1] / 255 * net.white - net.mean
    model = folder / "model"
    run(program, "import", net.path, "-o", model, *net.options)
    files = save_pictures(pixels, folder)
    require_alike(net.name, program, model, files, probabilities_of(net.path, fed))
    check_export(net.name, program, model, pixels, folder)


def check_model(program: str, model: Path, pictures: Path, folder: Path) -> None:
    run(program, "export", model, "-o", folder / "ours.onnx")
    port = onnxruntime.InferenceSession(folder / "ours.onnx").get_inputs()[0]
    _, channels, height, width = port.shape
    mode = "L" if channels == 1 else "RGB"
    opened = (Image.open(file) for file in sorted(pictures.glob("*/*")))
    pixels = np.stack([np.array(each.convert(mode).resize((width, height))) for each in opened])
    check_export(model.name, program, model, pixels.reshape(-1, height, width, channels), folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="torch, keras, or a model to export")
    parser.add_argument("pictures", nargs="?", type=Path, help="for a model: a folder of classes")
    parser.add_argument("--program", default="build/bin/tercet-xray")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.pictures:
            check_model(arguments.program, Path(arguments.source), arguments.pictures, folder)
            return
        for net in {"torch": torch_nets, "keras": keras_nets}[arguments.source](folder):
            check_import(net, arguments.program, folder)


if __name__ == "__main__":
    main()
