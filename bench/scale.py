"""Time and peak memory of each app on synthetic data of a usual size, and of ten times that.

Training runs a fixed number of passes, so that ten times the data is ten times the job.
"""

import argparse
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

from processes import draw, time_process


@dataclass
class App:
    subject: str  # for `tercet draw`
    count: int
    train: str
    use: str


APPS = {
    "xray": App("xray", 600, "train data -o model --epochs 3", "evaluate model data"),
    "skin": App("skin", 600, "train data -o model --epochs 3", "evaluate model data"),
    "detect": App(
        "patches", 600, "train data -o model --generations 5 --copies 4", "evaluate model data"
    ),
    "segment": App(
        "cells",
        20,
        "train data/images data/labels -o model --preset fast",
        "predict model data/images -o masks",
    ),
    "som": App("rows", 100_000, "train data -o model --size 32x32 --epochs 5", "map model data"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=list(APPS), help=", ".join(APPS))
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--options", default="--device simd --threads 2")
    arguments = parser.parse_args()
    programs = arguments.bin.resolve()
    for name in arguments.apps:
        app = APPS[name]
        cells: dict[str, list[str]] = {app.train: [], app.use: []}
        for count in app.count, 10 * app.count:
            with tempfile.TemporaryDirectory() as folder:
                draw(programs, app.subject, count, Path(folder, "data"))
                for verb, row in cells.items():
                    words = shlex.split(f"{verb} {arguments.options}")
                    cost = time_process([f"{programs}/tercet-{name}", *words], Path(folder))
                    row.append("{:.2f} s, {:.0f} MiB".format(*cost))
        for verb, row in cells.items():
            print(f"| `tercet-{name} {verb}` | {app.count:,} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
