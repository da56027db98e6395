"""Draws the handout's pictures: python figures.py"""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from scipy.stats import binom

FOLDER = Path(__file__).resolve().parents[2] / "assignments" / "ensembles" / "figures"


def voting(axes):
    sizes = np.arange(1, 52, 2)
    for accuracy in (0.7, 0.6, 0.5, 0.4):
        axes.plot(sizes, binom.sf(sizes // 2, sizes, accuracy), label=f"{accuracy:.0%}")
    axes.set(xlabel="independent models", ylabel="accuracy of the majority", ylim=(0, 1.03))
    axes.legend(title="each model", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def alpha(axes):
    error = np.linspace(0.005, 0.995, 199)
    axes.axhline(0, color="0.7", linewidth=0.8)
    axes.plot(error, np.log((1 - error) / error) / 2)
    for x, y, words in [(0.2, np.log(2), "the example"), (0.5, 0, "a coin")]:
        axes.plot(x, y, "o", color="C0")
        axes.annotate(words, (x, y), xytext=(5, 6), textcoords="offset points")
    axes.set(xlabel="weighted error e", ylabel="say in the vote, α", xlim=(0, 1))


def leaf(axes):
    G, H = -1.5, 0.75
    w = np.linspace(-0.5, 4, 100)
    axes.axhline(0, color="0.7", linewidth=0.8)
    for lam in (0, 1, 4):
        (line,) = axes.plot(w, G * w + (H + lam) * w**2 / 2, label=f"λ = {lam}")
        best = -G / (H + lam)
        axes.plot(best, G * best / 2, "o", color=line.get_color())
    axes.set(xlabel="value w of the leaf of three cats", ylabel="change in loss + penalty")
    axes.set(ylim=(-1.7, 1))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


if __name__ == "__main__":
    # A fixed salt and no date give the same bytes on every run.
    matplotlib.rcParams.update({"svg.hashsalt": "ensembles", "svg.fonttype": "none"})
    for draw in (voting, alpha, leaf):
        figure = Figure(figsize=(5.6, 3), layout="constrained")
        panel = figure.subplots()
        panel.spines[["top", "right"]].set_visible(False)
        draw(panel)
        figure.savefig(FOLDER / f"{draw.__name__}.svg", metadata={"Date": None, "Creator": None})
