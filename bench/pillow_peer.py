"""Predicts a folder with Pillow and ONNX Runtime: MODEL.onnx FOLDER WORKERS full|draft.

With `draft`, libjpeg decodes at a reduced size, which is faster and gives other pixels.
"""

import multiprocessing
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image


def predict(model: str, paths: list[Path], draft: bool) -> list[str]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    _, _, height, width = session.get_inputs()[0].shape
    rows = []
    for path in paths:
        with Image.open(path) as film:
            if draft:
                film.draft("L", (width, height))
            grey = film if film.mode == "L" else film.convert("L")
            small = np.asarray(grey.resize((width, height), Image.Resampling.BOX), np.float32)
        scores = session.run(None, {"images": small[None, None] / 255})[0]
        rows.append(f"{path},{scores.flat[0]}")
    return rows


def main() -> None:
    model, folder, workers, mode = sys.argv[1:]
    paths = sorted(Path(folder).iterdir())
    size = -(-len(paths) // int(workers))
    shares = [(model, paths[i : i + size], mode == "draft") for i in range(0, len(paths), size)]
    with multiprocessing.get_context("fork").Pool(int(workers)) as pool:
        for rows in pool.starmap(predict, shares):
            print("\n".join(rows))


if __name__ == "__main__":
    main()
