"""The chart of the performance page."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

FASTER, SLOWER = "#2a7ab0", "#c8552d"
INCHES_A_BAR = 0.2


def draw_ratios(panels: dict[str, dict[str, float]], path: Path) -> None:
    """A panel of bars for each machine, which start at 1 on a logarithmic scale."""
    most = max(map(len, panels.values()))
    figure = Figure(figsize=(11, 1 + INCHES_A_BAR * most), layout="constrained")
    for axes, (title, ratios) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        bars = axes.barh(
            list(ratios),
            [ratio - 1 for ratio in ratios.values()],
            left=1,
            color=[FASTER if ratio >= 1 else SLOWER for ratio in ratios.values()],
        )
        axes.bar_label(bars, [f"{ratio:.3g}" for ratio in ratios.values()], padding=2, fontsize=8)
        axes.set(title=title, xscale="log", xlim=(0.25, 300), ylim=(most, -1))
        axes.set_xticks([0.5, 1, 2, 5, 10, 100], ["0.5", "1", "2", "5", "10", "100"])
        axes.set_xlabel("the fastest peer's time over Tercet's")
        axes.tick_params(which="both", length=0, labelsize=8)
        axes.grid(axis="x", alpha=0.3)
        axes.spines[:].set_visible(False)
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tercet"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
