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
NET = ["--size", "16", "--layers", "conv 16, relu, maxpool 2, dense 64, relu"]
NET += ["--classes", "0,1,2,3,4,5,6,7,8,9"]
EPOCHS = 30
SITES = ["site0", "site1", "site2"]
MPIRUN = ["mpirun", "--bind-to", "none", "-n", "3"]
SEEDS = [1, 2, 3]


def write_pictures(table: str, folder: Path) -> None:
    """Every fourth row is for testing."""
    for index, row in enumerate(np.loadtxt(table, delimiter=",", skiprows=1, dtype=int)):
        picture = Image.fromarray((15 * row[:64]).astype(np.uint8).reshape(8, 8))
        digit = row[64]
        for part in ["pooled", f"site{SITE_OF_DIGIT[digit]}"] if index % 4 else ["test"]:
            (folder / part / str(digit)).mkdir(parents=True, exist_ok=True)
            picture.save(folder / part / str(digit) / f"{index}.png")


def run(folder: Path, *command: str) -> bytes:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def test_accuracy(folder: Path) -> float:
    report = run(folder, PROGRAM, "evaluate", "model", "test", "--json")
    return float(json.loads(report)["accuracy"])


def accuracy(folder: Path, launcher: list[str], arguments: list[str]) -> float:
    scores = []
    for seed in SEEDS:
        settings = [*NET, "--epochs", str(EPOCHS), "--seed", str(seed), "--threads", "1"]
        run(folder, *launcher, PROGRAM, "train", *arguments, *settings, "-o", "model")
        scores.append(test_accuracy(folder))
    return float(np.mean(scores))


def accuracy_by_files(folder: Path) -> float:
    scores = []
    for seed in SEEDS:
        for epoch in range(EPOCHS):
            start = ["--init", "model"] if epoch else NET
            settings = [*start, "--epochs", "1", "--seed", str(100 * seed + epoch)]
            for site in SITES:
                run(
                    folder,
                    PROGRAM,
                    "train",
                    site,
                    *settings,
                    "--threads",
                    "1",
                    "-o",
                    f"{site}.model",
                )
            run(folder, PROGRAM, "average", *(f"{site}.model" for site in SITES), "-o", "model")
        scores.append(test_accuracy(folder))
    return float(np.mean(scores))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_pictures(sys.argv[1], folder)
        for part in [*SITES, "pooled"]:
            count = len(list((folder / part).rglob("*.png")))
            print(f"{part} alone, {count} pictures: {accuracy(folder, [], [part]):.3f}")
        for extra in ["", "--rounds 1", "--optimizer adam"]:
            score = accuracy(folder, MPIRUN, ["site{rank}", *extra.split()])
            print(f"federated {extra}: {score:.3f}")
        print(f"federated by files: {accuracy_by_files(folder):.3f}")


if __name__ == "__main__":
    main()
