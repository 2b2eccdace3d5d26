"""From the start of a process to one prediction: tercet-xray beside a script on ONNX Runtime."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import torch_peer
from harness import median_seconds, print_heading, print_row, readable, run_tercet
from processes import draw, time_process
from runtime_peers import export_onnx

SCRIPT = """
import sys, numpy, onnxruntime
from PIL import Image
film = Image.open(sys.argv[2]).convert("L").resize((64, 64), Image.Resampling.BOX)
image = numpy.asarray(film, numpy.float32)[None, None] / 255
print(onnxruntime.InferenceSession(sys.argv[1]).run(None, {"images": image}))
"""


def measure(command: list[str], folder: Path) -> tuple[float, str]:
    seconds = median_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    return seconds, f"{readable(seconds)}, {time_process(command, folder)[1]:.1f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    programs = parser.parse_args().bin.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        draw(programs, "xray", 20, folder / "data")
        film = str(min(folder.glob("data/*/*.png")))
        time_process([f"{programs}/tercet-xray", "train", "data", "-o", "model"], folder)
        case = run_tercet(f"{programs}/tercet", "xray-infer-1", "simd", 1, folder)
        net = torch_peer.build(case, case.floats("weights")).eval()
        onnx = export_onnx(net, torch_peer.images_of(case), folder)
        ours = measure([f"{programs}/tercet-xray", "predict", f"{folder}/model", film], folder)
        theirs = measure([sys.executable, "-c", SCRIPT, onnx, film], folder)
    print_heading("Case", "Tercet", "A Python script on ONNX Runtime", "Ratio")
    print_row("Process start to one prediction", ours[1], theirs[1], f"{theirs[0] / ours[0]:.1f}")


if __name__ == "__main__":
    main()
