"""tercet-segment beside scikit-image's multiscale features and a random forest, file to file."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import Floats
from numpy.typing import NDArray
from PIL import Image
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

FOREST_PIXELS = 100_000


def files(folder: Path) -> list[Path]:
    return sorted(folder.iterdir())


def features(path: Path, threads: int) -> Floats:
    pixels = np.asarray(Image.open(path), dtype=np.float32) / 255
    axis = -1 if pixels.ndim > 2 else None
    planes = multiscale_basic_features(pixels, sigma_max=16, workers=threads, channel_axis=axis)
    return planes.reshape(-1, planes.shape[-1])


def truth(folder: Path, foreground: int) -> NDArray[np.bool_]:
    return np.concatenate([np.asarray(Image.open(p)).ravel() == foreground for p in files(folder)])


def show(name: str, training: float, prediction: float, pixels: int, f_score: float) -> None:
    pace = prediction / pixels * 1e6
    print(f"{name:32} training {training:6.2f} s, {pace:6.3f} s a megapixel, F {f_score:.4f}")


def run_forest(data: Path, foreground: int, threads: int) -> None:
    start = time.perf_counter()
    rows = np.concatenate([features(path, threads) for path in files(data / "train/images")])
    chosen = np.random.default_rng(1).choice(len(rows), FOREST_PIXELS, replace=False)
    forest = RandomForestClassifier(100, n_jobs=threads, random_state=1)
    forest.fit(rows[chosen], truth(data / "train/labels", foreground)[chosen])
    trained = time.perf_counter()
    found = np.concatenate(
        [forest.predict(features(path, threads)) for path in files(data / "test/images")]
    )
    seconds = time.perf_counter() - trained
    expected = truth(data / "test/labels", foreground)
    f_score = 2 * (found & expected).sum() / (found.sum() + expected.sum())
    show("features and 100 trees", trained - start, seconds, len(found), f_score)


def run_tercet(arguments: argparse.Namespace, preset: str, device: str) -> None:
    def run(*words: str | Path) -> tuple[float, bytes]:
        options = ["--json", "--device", device, "--threads", str(arguments.threads)]
        start = time.perf_counter()
        done = subprocess.run(
            [arguments.program, *words, *options], check=True, capture_output=True
        )
        return time.perf_counter() - start, done.stdout

    train, test = arguments.data / "train", arguments.data / "test"
    choices = ["--preset", preset, "--foreground", str(arguments.foreground)]
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        training, _ = run("train", train / "images", train / "labels", "-o", model, *choices)
        scores = json.loads(run("evaluate", model, test / "images", test / "labels")[1])
        prediction, _ = run("predict", model, test / "images", "-o", folder)
    show(f"Tercet {preset}, {device}", training, prediction, scores["pixels"], scores["f_score"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds {train,test}/{images,labels}")
    parser.add_argument("--foreground", type=int, default=255)
    parser.add_argument("--runs", default="accurate@simd,fast@simd,forest")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--program", default="build/bin/tercet-segment")
    arguments = parser.parse_args()
    for wanted in arguments.runs.split(","):
        if wanted == "forest":
            run_forest(arguments.data, arguments.foreground, arguments.threads)
        else:
            run_tercet(arguments, *wanted.split("@"))


if __name__ == "__main__":
    main()
