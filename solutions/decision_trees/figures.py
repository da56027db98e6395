"""Draws the handout's pictures: python solutions/decision_trees/figures.py"""

import runpy
from pathlib import Path

import decision_trees as reference
import numpy as np
from matplotlib.figure import Figure

PUBLIC = Path(__file__).resolve().parents[2] / "assignments" / "decision_trees"
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#999999"

EARS = [1, 0, 0, 1, 1, 1, 0, 1, 0, 0]
FACE = [1, 0, 1, 0, 1, 1, 0, 1, 1, 1]
WHISKERS = [1, 1, 0, 1, 1, 0, 0, 0, 0, 0]
WEIGHT = np.array([7.2, 8.8, 15, 9.2, 8.4, 7.6, 11, 10.2, 18, 20])
CAT = np.array([1, 1, 0, 0, 1, 1, 0, 1, 0, 0])


def animals(figure):
    draw_tree = runpy.run_path(str(PUBLIC / "explore.py"))["draw_tree"]
    tree = reference.build_tree(np.column_stack([EARS, FACE, WHISKERS]), CAT, 2, 2, 0)
    words = ["floppy ears?", "face not round?", "no whiskers?"]
    draw_tree(figure.subplots(), tree, lambda j, t: f"{words[j]}\nx[{j}] ≤ {t}", ["dog", "cat"])


def entropy(figure):
    axes = figure.subplots()
    bits = [reference.entropy(np.arange(200) < ones) for ones in range(201)]
    axes.plot(np.linspace(0, 1, 201), bits, color=BLUE)
    for ones, label in [(100, "all ten animals"), (160, "pointy ears"), (200, "only cats")]:
        point = ones / 200, bits[ones]
        axes.plot(*point, "o", color=ORANGE)
        axes.annotate(label, point, xytext=(6, 6), textcoords="offset points")
    axes.set(xlabel="p, the fraction of cats", ylabel="entropy (bits)", xlim=(-0.03, 1.17))
    axes.set_ylim(top=1.12)


def thresholds(figure):
    above, below = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    cuts = np.array([6.5, *np.sort(WEIGHT), 21])
    gains = [reference.information_gain(CAT, np.less_equal(WEIGHT, cut)) for cut in cuts]
    above.step(cuts, gains, where="post", color=BLUE)
    above.set_ylabel("gain (bits)")
    for label, colour in enumerate([BLUE, ORANGE]):
        below.plot(WEIGHT[label == CAT], CAT[label == CAT], "o", color=colour)
    below.set_yticks([0, 1], ["dogs", "cats"])
    below.set(xlabel="threshold on weight", ylim=(-0.6, 1.6))


def steps(figure):
    rng = np.random.default_rng(1)
    X, grid = rng.uniform(0, 6, (60, 1)), np.linspace(0, 6, 600).reshape(-1, 1)
    y = np.sin(X[:, 0]) + rng.normal(0, 0.2, 60)
    panels = figure.subplots(1, 3, sharey=True)
    for axes, depth in zip(panels, [1, 2, 4], strict=True):
        tree = reference.build_regression_tree(X, y, depth, 2, 0)
        axes.plot(X, y, ".", color=GREY)
        axes.plot(grid, reference.predict_tree(tree, grid), color=ORANGE)
        axes.set(title=f"max_depth = {depth}", xlabel="feature")
    panels[0].set_ylabel("target")


if __name__ == "__main__":
    for draw, width in [(animals, 6), (entropy, 6), (thresholds, 6.5), (steps, 8.5)]:
        figure = Figure(figsize=(width, 3.2), layout="constrained")
        draw(figure)
        path = PUBLIC / "figures" / f"{draw.__name__}.png"
        figure.savefig(path, dpi=110, metadata={"Software": None})
