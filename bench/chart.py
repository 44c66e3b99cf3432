"""Draw the speed-ups of the first table in a benchmark's JSON file, by subject."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from matplotlib import rcParams
from matplotlib.figure import Figure

TICKS = [0.5, 1, 2, 4, 8, 16]


def draw(figures: Path, picture: Path) -> None:
    table = json.loads(figures.read_text())["tables"][0]
    ratios = defaultdict(list)
    for row in table["rows"]:
        if row["speed_up"] and not row["case"].startswith("overhead/"):
            ratios[row["case"].partition("/")[0]].append(row["speed_up"])
    peers = " and ".join(list(table["rows"][0]["cells"])[1:])

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart"})
    figure = Figure(figsize=(8, 3.8), layout="constrained")
    axes = figure.subplots()
    for line, values in enumerate(ratios.values()):
        axes.plot(values, [line] * len(values), "o", color="tab:blue", alpha=0.35, markeredgewidth=0)
        axes.plot(geometric_mean(values), line, "|", color="tab:red", markersize=18, markeredgewidth=2)
    axes.axvline(1, color="grey", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.set_xticks(TICKS, [f"{tick}x" for tick in TICKS])
    axes.set_yticks(range(len(ratios)), [f"{subject} ({len(values)})" for subject, values in ratios.items()])
    axes.invert_yaxis()
    axes.set_title(f"Speed-up over the faster of {peers} at {table['width']}x{table['height']}")
    axes.set_xlabel("A dot is a case, and a bar the geometric mean")
    figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    draw(*map(Path, sys.argv[1:]))
