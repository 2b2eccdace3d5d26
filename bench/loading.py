"""Loading files: JPEG films beside libjpeg-turbo and Pillow, and a large CSV beside pandas.

Build the C sides first: cmake --build build --target bench-loading
"""

import argparse
import importlib.util
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from harness import run_tercet

FILMS = 1000
TABLE_SHAPE = (1_000_000, 16)


def take_turns(rounds: int, contestants: dict[str, Callable[[], float]]) -> None:
    """Prints each one's median seconds, after a round to warm up, and its ratio to the first."""
    times = [[run() for run in contestants.values()] for _ in range(rounds + 1)][1:]
    medians = [statistics.median(column) for column in zip(*times, strict=True)]
    for name, seconds in zip(contestants, medians, strict=True):
        print(f"{name:48} {seconds * 1e3:9.1f} ms {seconds / medians[0]:6.2f}x", flush=True)


def time_process(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    return time.perf_counter() - start


def export_xray_net(programs: Path, scratch: Path) -> str:
    """The same layers as the model, with other weights, which take as long."""
    import torch_peer
    from runtime_peers import export_onnx

    case = run_tercet(str(programs / "tercet"), "xray-infer-1", "simd", 1, scratch)
    net = torch_peer.build(case, case.floats("weights")).eval()
    return export_onnx(net, torch_peer.images_of(case), scratch)


def compare_films(options: argparse.Namespace, scratch: Path) -> None:
    folder = scratch / "films"
    folder.mkdir()
    originals = itertools.cycle(sorted(options.folder.glob("*.jp*g")))
    films = [shutil.copy(next(originals), folder / f"{i}.jpeg") for i in range(FILMS)]
    programs, threads = options.programs, options.threads
    decode = [programs / "bench-loading", "decode", threads, *films]
    predict = [programs / "tercet-xray", "predict", options.model, folder, "--threads", threads]
    peer = [sys.executable, Path(__file__).with_name("pillow_peer.py")]
    peer += [export_xray_net(programs, scratch), folder, threads]
    take_turns(
        options.rounds,
        {
            "libjpeg-turbo, decoding alone": partial(time_process, *decode),
            "tercet-xray predict": partial(time_process, *predict),
            "Pillow + ONNX Runtime": partial(time_process, *peer, "full"),
            "Pillow + ONNX Runtime, decoding at reduced size": partial(
                time_process, *peer, "draft"
            ),
        },
    )


def compare_tables(options: argparse.Namespace, scratch: Path) -> None:
    import pandas

    path = scratch / "table.csv"
    values = np.random.default_rng(1).normal(50, 100, TABLE_SHAPE)
    names = ",".join(f"c{i}" for i in range(TABLE_SHAPE[1]))
    np.savetxt(path, values, fmt=options.format, delimiter=",", header=names, comments="")
    expected = pandas.read_csv(path).to_numpy().sum()
    print(f"{path.stat().st_size / 1e6:.0f} MB")

    def with_tercet(threads: int) -> float:
        command = [options.programs / "bench-loading", "table", str(threads), path]
        seconds, total = map(float, subprocess.check_output(command).split())
        if not abs(total - expected) <= 1e-7 * abs(expected):
            raise SystemExit(f"Tercet's sum is {total}, and pandas' {expected}")
        return seconds

    def with_pandas(engine: str) -> float:
        start = time.perf_counter()
        pandas.read_csv(path, dtype=np.float32, engine=engine)
        return time.perf_counter() - start

    contestants: dict[str, Callable[[], float]] = {
        f"Tercet, {options.threads} threads": partial(with_tercet, options.threads),
        "Tercet, 1 thread": partial(with_tercet, 1),
        "pandas": partial(with_pandas, "c"),
    }
    if importlib.util.find_spec("pyarrow"):
        contestants["pandas with PyArrow, all cores"] = partial(with_pandas, "pyarrow")
    take_turns(options.rounds, contestants)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    kinds = parser.add_subparsers(required=True)
    films = kinds.add_parser("films", help=f"predict {FILMS} copies of a folder's JPEG films")
    films.add_argument("model", help="a model from tercet-xray train")
    films.add_argument("folder", type=Path)
    films.set_defaults(compare=compare_films)
    table = kinds.add_parser("table", help="load a million rows of 16 numbers")
    table.add_argument("--format", default="%.4f", help="of each number, as for printf")
    table.set_defaults(compare=compare_tables)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.compare(options, Path(scratch))


if __name__ == "__main__":
    main()
