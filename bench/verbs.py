"""Every verb of every app as a whole process, on a tiny and a large synthetic set of odd size.

Each runs once beforehand on the tiny set, so that its OpenCL kernels are in the cache.
"""

import argparse
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import print_heading, print_row, readable
from processes import draw, time_process


@dataclass
class App:
    subject: str
    counts: tuple[int, int]
    verbs: list[str]
    verbs_without_device: tuple[str, ...] = ()


def classifier(subject: str, *more: str) -> App:
    verbs = [
        "train data -o model --epochs 3",
        "predict model data",
        "evaluate model data",
        "quantize model data -o model8",
        "predict model8 data",
        *more,
    ]
    files = "average model model -o mean", "export model -o net.onnx", "import net.onnx -o again"
    return App(subject, (13, 1009), verbs, files)


APPS = {
    "xray": classifier("xray"),
    "skin": classifier("skin", "train data -o mlp --model mlp --epochs 3"),
    "som": App(
        "rows",
        (101, 300_007),
        ["train data -o model --size 23x17 --epochs 5", "map model data", "evaluate model data"],
        ("plot model -o plots", "export model -o map"),
    ),
    "detect": App(
        "patches",
        (83, 2003),
        [
            "train data -o model --generations 10",
            "predict model data",
            "evaluate model data",
            "scan model slices -o found",
        ],
    ),
    "segment": App(
        "cells",
        (3, 53),
        [
            "train data/images data/labels -o model --preset fast",
            "predict model data/images -o masks",
            "evaluate model data/images data/labels",
        ],
    ),
}


def time_verbs(programs: Path, name: str, count: int, devices: list[str]) -> dict[str, list[float]]:
    app = APPS[name]
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        draw(programs, app.subject, count, Path(folder, "data"))
        if name == "detect":
            draw(programs, "slices", count // 40, Path(folder, "slices"))
        for verb in *app.verbs, *app.verbs_without_device:
            ways = [f"--device {device}" for device in devices] if verb in app.verbs else [""]
            for way in ways:
                command = [f"{programs}/tercet-{name}", *shlex.split(f"{verb} {way}")]
                if count == app.counts[0]:
                    time_process(command, Path(folder))
                times.setdefault(verb, []).append(time_process(command, Path(folder))[0])
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=list(APPS), help=", ".join(APPS))
    parser.add_argument("--devices", default="simd")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    arguments = parser.parse_args()
    devices = arguments.devices.split(",")
    print_heading("Command", "Items", *(f"`{device}`" for device in devices))
    for name in arguments.apps:
        counts = APPS[name].counts
        tiny, large = (time_verbs(arguments.bin.resolve(), name, n, devices) for n in counts)
        for verb in tiny:
            pairs = zip(tiny[verb], large[verb], strict=True)
            cells = [" / ".join(map(readable, pair)) for pair in pairs]
            cells += [""] * (len(devices) - len(cells))
            print_row(f"`tercet-{name} {verb}`", " / ".join(f"{n:,}" for n in counts), *cells)


if __name__ == "__main__":
    main()
