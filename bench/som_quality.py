"""The quality of tercet-som on real data, beside somoclu and a nearest-neighbour classifier.

DATA holds tables/{optdigits.csv,pendigits.csv,68983.fcs,68983_gates.csv} and glyphs/latin."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from harness import Floats

SIDE = 20
FOLDS = 5
SEEDS = (1, 2, 3)
WRITERS_HELD_OUT = 5


class Tercet:
    def __init__(self, program: str, folder: Path) -> None:
        self.program, self.folder, self.model = program, folder, folder / "model"

    def run(self, *words: object) -> str:
        command = [self.program, *map(str, words)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def train(self, *words: object) -> None:
        self.run("train", "-o", self.model, *words)

    def evaluate(self, *words: object) -> Any:
        return json.loads(self.run("evaluate", "--json", self.model, *words))

    def weights(self) -> Floats:
        self.run("export", self.model, "-o", self.folder / "map")
        return np.loadtxt(self.folder / "map.wts", np.float32, comments="%")

    def save(self, name: str, array: Any) -> Path:
        np.save(self.folder / name, array)
        return self.folder / f"{name}.npy"


def errors(codebook: Floats, rows: Floats) -> tuple[float, float]:
    """Quantization and topographic error, by the same code for both programs."""
    distances = np.stack([np.linalg.norm(rows - node, axis=1) for node in codebook], axis=1)
    best, second = np.argsort(distances, axis=1, kind="stable")[:, :2].T
    apart = np.maximum(abs(best // SIDE - second // SIDE), abs(best % SIDE - second % SIDE))
    return float(distances.min(axis=1).mean()), float((apart > 1).mean())


def one_epoch(tercet: Tercet, rows: Floats) -> None:
    import somoclu

    start = np.random.default_rng(1).uniform(0, rows.max(), (SIDE * SIDE, rows.shape[1]))
    start = start.astype(np.float32)
    files = tercet.save("rows", rows), "--init", tercet.save("start", start)
    tercet.train(*files, "--size", f"{SIDE}x{SIDE}", "--epochs", 1, "--radius", SIDE / 2)
    peer = somoclu.Somoclu(SIDE, SIDE, initialcodebook=start.copy())
    peer.train(rows, 1, SIDE / 2, 1, "exponential", scalecooling="exponential")
    difference = abs(tercet.weights() - peer.codebook.reshape(start.shape)).max() / rows.max()
    print(
        f"  after one epoch, weights differ from somoclu's by at most {difference:.1e} of the range"
    )


def digits(tercet: Tercet, path: Path) -> None:
    import somoclu

    print(path.name)
    table = np.loadtxt(path, np.float32, delimiter=",", skiprows=1)
    rows, labels = np.ascontiguousarray(table[:, :-1]), table[:, -1]
    one_epoch(tercet, rows)
    ours, theirs, accuracies = [], [], []
    for seed in SEEDS:
        folds = np.random.default_rng(seed).permutation(len(rows)) % FOLDS
        for fold in range(FOLDS):
            train, test = (
                (
                    tercet.save(name, rows[chosen]),
                    "--labels",
                    tercet.save(f"{name}-labels", labels[chosen]),
                )
                for name, chosen in (("train", folds != fold), ("test", folds == fold))
            )
            tercet.train(*train, "--size", f"{SIDE}x{SIDE}", "--seed", seed)
            accuracies.append(tercet.evaluate(*test)["accuracy"])
            ours.append(errors(tercet.weights(), rows[folds == fold]))
            peer = somoclu.Somoclu(SIDE, SIDE)
            peer.train(rows[folds != fold])
            theirs.append(errors(peer.codebook.reshape(SIDE * SIDE, -1), rows[folds == fold]))
    print(f"  accuracy {np.mean(accuracies):.4f}")
    for name, found in (("Tercet", ours), ("somoclu", theirs)):
        print(
            "  {}: quantization error {:.3f}, topographic {:.4f}".format(
                name, *np.mean(found, axis=0)
            )
        )


def cytometry(tercet: Tercet, tables: Path) -> None:
    data = tables / "68983.fcs", "--labels", tables / "68983_gates.csv", "--unlabelled", 0
    for name, columns in (
        ("the default markers", ()),
        ("the seven gated markers", ("--columns", "CD3,CD4,CD8,CD19,TCRb,TCRyd,NK1/1")),
    ):
        scores = []
        for seed in SEEDS:
            tercet.train(*data, *columns, "--size", "10x10", "--seed", seed)
            scores.append(tercet.evaluate(*data)["macro_f"])
        print(f"68983.fcs, {name}: macro-F {np.mean(scores):.4f}")


def glyph_vector(tercet: Tercet, picture: Path) -> Floats:
    """A map of one picture has that picture's vector at every node."""
    tercet.train(picture, "--rule", "batch", "--size", 2, "--epochs", 1, "--threads", 1)
    vector = tercet.weights()[0]
    return vector / np.linalg.norm(vector)


def glyphs(tercet: Tercet, alphabet: Path) -> None:
    pictures = sorted(alphabet.glob("*/*.png"))
    writers = np.array([int(picture.stem.split("_")[1]) - 1 for picture in pictures])
    letters = np.array([picture.parent.name for picture in pictures])
    vectors = np.stack([glyph_vector(tercet, picture) for picture in pictures])
    ours, nearest = [], []
    for fold in np.unique(writers // WRITERS_HELD_OUT):
        held = writers // WRITERS_HELD_OUT == fold
        root = tercet.folder / f"{alphabet.name}-{fold}"
        for picture, is_held in zip(pictures, held, strict=True):
            folder = root / ("test" if is_held else "train") / picture.parent.name
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(picture, folder)
        for seed in SEEDS:
            tercet.train(root / "train", "--seed", seed)
            ours.append(tercet.evaluate(root / "test")["accuracy"])
        found = (vectors[held] @ vectors[~held].T).argmax(axis=1)
        nearest.append(np.mean(letters[~held][found] == letters[held]))
    print(
        f"{alphabet.name}: accuracy {np.mean(ours):.4f}; 1-nearest-neighbour {np.mean(nearest):.4f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "parts", nargs="*", default=["optdigits", "pendigits", "cytometry", "latin"]
    )
    parser.add_argument("--program", default="build/bin/tercet-som")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tercet = Tercet(arguments.program, Path(folder))
        for part in arguments.parts:
            if part.endswith("digits"):
                digits(tercet, arguments.data / "tables" / f"{part}.csv")
            elif part == "cytometry":
                cytometry(tercet, arguments.data / "tables")
            else:
                glyphs(tercet, arguments.data / "glyphs" / part)


if __name__ == "__main__":
    main()
