"""Draws the handout's pictures with the reference: python figures.py"""

import runpy
from pathlib import Path
from types import SimpleNamespace

import logistic_regression as reference
import numpy as np
from matplotlib.figure import Figure

PUBLIC = Path(__file__).resolve().parents[2] / "assignments" / "logistic_regression"
explore = SimpleNamespace(**runpy.run_path(str(PUBLIC / "explore.py")))


def sigmoid_and_row_loss():
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    blue, orange, _ = explore.COLOURS
    z = np.linspace(-6, 6, 200)
    left.plot(z, reference.sigmoid(z), color=blue)
    left.set(title="The sigmoid", xlabel="score $z$", ylabel="probability $h$", yticks=[0, 0.5, 1])
    left.grid(alpha=0.3)
    h = np.linspace(0.005, 0.995, 400)
    right.plot(h, -np.log(h), color=blue, label="label 1")
    right.plot(h, -np.log(1 - h), "--", color=orange, label="label 0")
    right.set(title="The log loss of one row", xlabel="probability $h$", ylabel="loss", ylim=(0, 5))
    right.legend(loc="upper center")
    return figure


def two_valleys():
    X = np.column_stack([np.ones(5), [1, 1, 1, 1, 10]])
    y = np.array([1, 1, 1, 0, 0])
    return explore.draw_losses(reference, X, y, np.linspace(-1.5, 3, 300))


if __name__ == "__main__":
    penguins = explore.load()
    pictures = {
        "sigmoid": sigmoid_and_row_loss(),
        "losses": two_valleys(),
        "learning_rates": explore.learning_rates(reference, *penguins),
        "regions": explore.regions(reference, *penguins),
    }
    for name, picture in pictures.items():
        picture.savefig(PUBLIC / "figures" / f"{name}.png")
