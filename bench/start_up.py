"""From the start of a process to one prediction: tercet-xray beside a script on ONNX Runtime."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch_peer
from harness import run_tercet
from runtime_peers import export_onnx

SCRIPT = """
import sys, numpy, onnxruntime
from PIL import Image
film = Image.open(sys.argv[2]).convert("L").resize((64, 64), Image.Resampling.BOX)
image = numpy.asarray(film, numpy.float32)[None, None] / 255
print(onnxruntime.InferenceSession(sys.argv[1]).run(None, {"images": image}))
"""


def measure(label: str, command: list[str]) -> None:
    """The memory is GNU time's figure, since a child of this process inherits its high mark."""
    times = []
    for _ in range(21):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    report = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command], capture_output=True, check=True
    )
    megabytes = int(report.stderr.split()[-1]) / 1024
    print(f"{label:14} {statistics.median(times) * 1e3:8.1f} ms {megabytes:8.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="an AIRBiS model from tercet-xray train")
    parser.add_argument("film")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        case = run_tercet(
            os.fspath(arguments.bin / "tercet"), "xray-infer-1", "simd", 1, Path(folder)
        )
        net = torch_peer.build(case, case.floats("weights")).eval()
        onnx = export_onnx(net, torch_peer.images_of(case), case.folder)
        measure(
            "tercet-xray",
            [os.fspath(arguments.bin / "tercet-xray"), "predict", arguments.model, arguments.film],
        )
        measure("ONNX Runtime", [sys.executable, "-c", SCRIPT, onnx, arguments.film])


if __name__ == "__main__":
    main()
