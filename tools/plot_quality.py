"""Draws the curves that bench_quality.py wrote. It needs matplotlib.

python tools/plot_quality.py curves.json docs/quality.png
"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure


def main() -> None:
    source, target = map(Path, sys.argv[1:])
    curves = json.loads(source.read_bytes())
    figure = Figure((9, 3.4), dpi=110, layout="constrained")
    for axes, loss in zip(figure.subplots(1, 2), ("word_loss", "phoneme_loss"), strict=True):
        for name, points in curves.items():
            (line,) = axes.semilogx([p["seconds"] for p in points], [p[loss] for p in points], ".-", label=name)
            if name != "plbert":
                axes.axhline(points[-1][loss], color=line.get_color(), linestyle=":", linewidth=1)
        axes.set(xlabel="seconds of training", title=f"Held-out {loss.replace('_', ' ')}")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(curves), frameon=False)
    figure.savefig(target)


if __name__ == "__main__":
    main()
