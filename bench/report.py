"""Measures the performance page's tables afresh, and draws its chart.

A table there follows a comment that holds the command which prints it. Each command runs in a
process of its own, since the peers' thread pools would disturb each other.
"""

import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

from chart import draw_ratios

ROOT = Path(__file__).resolve().parent.parent
PAGE, CHART = ROOT / "docs/performance.md", ROOT / "docs/speed.svg"
TABLE = re.compile(r"^<!-- (?P<command>bench/[^>]+) -->\n(?P<rows>(?:\|.*\n)*)", re.MULTILINE)


def needs_gpu(command: str) -> bool:
    return "cuda" in command


def measure(command: str) -> str:
    print(command, file=sys.stderr)
    words = [sys.executable, *shlex.split(command)]
    output = subprocess.run(words, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    return "".join(line for line in output.splitlines(keepends=True) if line.startswith("|"))


def ratios(page: str, on_gpu: bool) -> dict[str, float]:
    """Of the tables whose last column is a ratio."""
    found: dict[str, float] = {}
    for table in TABLE.finditer(page):
        lines = table["rows"].replace("`", "").splitlines()
        rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
        if needs_gpu(table["command"]) == on_gpu and rows and rows[0][-1] == "Ratio":
            found |= {row[0]: float(row[-1]) for row in rows[2:] if row[-1]}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="text that the commands must contain")
    parser.add_argument("--gpu", action="store_true", help="measure the GPU's tables instead")
    arguments = parser.parse_args()
    for command, _ in TABLE.findall(PAGE.read_text()):
        if needs_gpu(command) == arguments.gpu and arguments.only in command:
            fresh = f"<!-- {command} -->\n{measure(command)}"
            page = PAGE.read_text()
            old = next(table for table in TABLE.finditer(page) if table["command"] == command)
            PAGE.write_text(page[: old.start()] + fresh + page[old.end() :])
    page = PAGE.read_text()
    draw_ratios({"Two cores": ratios(page, False), "GPU": ratios(page, True)}, CHART)


if __name__ == "__main__":
    main()
