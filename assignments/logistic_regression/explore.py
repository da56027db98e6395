"""Try your functions on real penguins: python explore.py

Each experiment saves a picture in the current folder and prints what it found.
"""

import csv
import traceback
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

SPECIES = ["Adelie", "Chinstrap", "Gentoo"]
COLOURS = ["#0072b2", "#d55e00", "#009e73"]
MARKERS = ["o", "^", "s"]

# Change these and run again.
RATES = [0.1, 2.0, 30.0]
STEPS = 40
LAM = 1.0


class Penguins(NamedTuple):
    bills: np.ndarray  # length and depth, in millimetres
    species: np.ndarray  # places in SPECIES


def load():
    """Return the penguins to train on, and every fifth one, held out to test on."""
    with Path(__file__).with_name("penguins.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["bill_length_mm"] != "NA"]
    bills = np.array([[row["bill_length_mm"], row["bill_depth_mm"]] for row in rows], dtype=float)
    species = np.array([SPECIES.index(row["species"]) for row in rows])
    held = np.arange(len(rows)) % 5 == 4  # the sexes alternate, so the step must be odd
    return Penguins(bills[~held], species[~held]), Penguins(bills[held], species[held])


def features(bills, train):
    """Scale by the training penguins alone, and put a column of ones in front."""
    scaled = (bills - train.bills.mean(axis=0)) / train.bills.std(axis=0)
    return np.column_stack([np.ones(len(bills)), scaled])


def is_chinstrap(penguins):
    return np.array([int(SPECIES[label] == "Chinstrap") for label in penguins.species])


def accuracy(predicted, labels):
    return np.mean(np.ravel(predicted) == labels)


def draw_losses(work, X, y, weights):
    """Draw both costs as the weight of one feature varies and the intercept stays at 0."""
    thetas = [np.array([0.0, weight]) for weight in weights]
    curves = {
        "Squared error": [np.mean((work.sigmoid(X @ theta) - y) ** 2) / 2 for theta in thetas],
        "Log loss": [work.cost(theta, X, y) for theta in thetas],
    }
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    for axes, (title, costs) in zip(figure.subplots(1, 2), curves.items(), strict=True):
        axes.plot(weights, costs, color=COLOURS[0])
        axes.set(title=title, xlabel=r"weight $\theta_1$", ylabel="cost")
    return figure


def losses(work, train, held_out):
    """Squared error beside log loss, for telling Chinstraps by the length of the bill"""
    X = features(train.bills, train)[:, :2]
    return draw_losses(work, X, is_chinstrap(train), np.linspace(-8, 8, 161))


def learning_rates(work, train, held_out):
    """Gradient descent at three learning rates, for telling Chinstraps from the rest"""
    X, y = features(train.bills, train), is_chinstrap(train)
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for place, alpha in enumerate(RATES):
        theta, costs = work.gradient_descent(np.zeros(3), X, y, alpha, STEPS)
        predicted = work.predict(theta, features(held_out.bills, train))
        score = accuracy(predicted, is_chinstrap(held_out))
        label = f"alpha = {alpha:g}: held-out accuracy {score:.1%}"
        print(f"  {label}, last cost {np.ravel(costs)[-1]:.3f}")
        axes.plot(range(1, STEPS + 1), costs, label=label, marker=MARKERS[place % 3], markersize=3)
    axes.set(title="Chinstrap or not?", xlabel="step", ylabel="cost", ylim=(0, None))
    figure.legend(loc="outside lower center")
    return figure


def regions(work, train, held_out):
    """One-vs-all, for telling the three species apart"""
    thetas = np.array(work.one_vs_all(features(train.bills, train), train.species, 3, LAM))
    predicted = work.predict_one_vs_all(thetas, features(held_out.bills, train))
    title = f"lam = {LAM:g}: held-out accuracy {accuracy(predicted, held_out.species):.1%}"
    print(f"  {title}")

    lengths, depths = np.meshgrid(np.linspace(30, 62, 400), np.linspace(12.5, 22, 300))
    grid = features(np.column_stack([lengths.ravel(), depths.ravel()]), train)
    chosen = np.reshape(work.predict_one_vs_all(thetas, grid), lengths.shape)
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    for label, (name, colour, marker) in enumerate(zip(SPECIES, COLOURS, MARKERS, strict=True)):
        axes.contourf(lengths, depths, chosen == label, [0.5, 1.5], colors=[colour], alpha=0.15)
        seen = train.bills[train.species == label]
        unseen = held_out.bills[held_out.species == label]
        axes.scatter(*seen.T, s=16, marker=marker, color=colour, label=name)
        axes.scatter(*unseen.T, s=30, marker=marker, facecolor="white", edgecolor=colour)
    axes.set(title=title, xlabel="bill length (mm)", ylabel="bill depth (mm)")
    axes.legend(title="hollow: held out", loc="lower right")
    return figure


def raised_in(error):
    return traceback.extract_tb(error.__traceback__)[-1].name


def unwritten(work):
    """Try each function on two rows, and name those that are missing or not written yet."""
    theta, X, y = np.zeros(2), np.ones((2, 2)), np.array([0, 1])
    samples = {
        "sigmoid": (theta,),
        "cost": (theta, X, y),
        "gradient": (theta, X, y),
        "gradient_descent": (theta, X, y, 0.1, 1),
        "predict": (theta, X),
        "regularized_cost": (theta, X, y, 1.0),
        "regularized_gradient": (theta, X, y, 1.0),
        "fit": (X, y, 1.0, "BFGS"),
        "one_vs_all": (X, y, 2, 1.0),
        "predict_one_vs_all": (X, X),
    }
    names = []
    for name, arguments in samples.items():
        try:
            getattr(work, name)(*arguments)
        except Exception as error:
            is_stub = isinstance(error, NotImplementedError) and raised_in(error) == name
            if is_stub or not hasattr(work, name):
                names.append(name)
    return names


def main(work):
    """Run the experiments on the functions that `work` holds, and return the figures."""
    if names := unwritten(work):
        print(f"Not written yet: {', '.join(names)}.")
    train, held_out = load()
    figures = []
    for experiment in (losses, learning_rates, regions):
        print(experiment.__doc__)
        try:
            figure = experiment(work, train, held_out)
        except NotImplementedError as error:
            print(f"  Not drawn: write {raised_in(error)} first.")
        except Exception as error:
            if isinstance(error, AttributeError | NameError) and error.name in names:
                print(f"  Not drawn: write {error.name} first.")
            else:
                print(f"  Not drawn: {type(error).__name__}: {error}. Run the checks to see why.")
        else:
            figure.savefig(f"{experiment.__name__}.png")
            print(f"  Saved {experiment.__name__}.png")
            figures.append(figure)
    return figures


if __name__ == "__main__":
    import logistic_regression

    main(logistic_regression)
