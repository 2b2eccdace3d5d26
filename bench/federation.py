"""Federated averaging where each site alone fails: the ten digits are divided among three sites.

Usage: federation.py OPTDIGITS.csv   (64 values from 0 to 16, then the digit, in each row)
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

PROGRAM = str(Path("build/bin/tercet-xray").resolve())
SITE_OF_DIGIT = [0, 0, 0, 0, 0, 1, 1, 1, 2, 2]
NET = ["--size", "16", "--layers", "conv 16, relu, maxpool 2, dense 64, relu", "--epochs", "30"]
MPIRUN = ["mpirun", "--bind-to", "none", "-n", "3"]
SEEDS = ["1", "2", "3"]


def write_pictures(table: str, folder: Path) -> None:
    """Every fourth row is for testing."""
    for index, row in enumerate(np.loadtxt(table, delimiter=",", skiprows=1, dtype=int)):
        picture = Image.fromarray((15 * row[:64]).astype(np.uint8).reshape(8, 8))
        digit = row[64]
        for part in ["pooled", f"site{SITE_OF_DIGIT[digit]}"] if index % 4 else ["test"]:
            (folder / part / str(digit)).mkdir(parents=True, exist_ok=True)
            picture.save(folder / part / str(digit) / f"{index}.png")


def accuracy(folder: Path, launcher: list[str], arguments: list[str]) -> float:
    def run(*command: str) -> bytes:
        return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout

    scores = []
    for seed in SEEDS:
        settings = [*NET, "--classes", "0,1,2,3,4,5,6,7,8,9", "--seed", seed, "--threads", "1"]
        run(*launcher, PROGRAM, "train", *arguments, *settings, "-o", "model")
        scores.append(json.loads(run(PROGRAM, "evaluate", "model", "test", "--json"))["accuracy"])
    return float(np.mean(scores))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_pictures(sys.argv[1], folder)
        for part in ["site0", "site1", "site2", "pooled"]:
            count = len(list((folder / part).rglob("*.png")))
            print(f"{part} alone, {count} pictures: {accuracy(folder, [], [part]):.3f}")
        for extra in ["", "--optimizer sgd --rate 0.2", "--optimizer sgd --rate 0.2 --rounds 4"]:
            score = accuracy(folder, MPIRUN, ["site{rank}", *extra.split()])
            print(f"federated {extra}: {score:.3f}")


if __name__ == "__main__":
    main()
