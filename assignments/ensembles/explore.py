"""Runs your ensembles on the Palmer penguins, and saves three pictures: python explore.py"""

import csv
import traceback
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from learners import gradient_learner, tree_learner
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

SEED = 0
DEPTH = 8  # of the trees that are bagged
SIZES = [1, 3, 5, 7, 11, 15, 21, 31, 41, 51]  # odd, so that two classes never tie
RATE = 0.3
SPECIES = ["Adelie", "Chinstrap", "Gentoo"]
MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
COLOURS = np.array(["#e69f00", "#9467bd", "#009e73"])
MARKERS = "os^"


def load():
    """The measurements, species (0, 1, 2) and sex (1 is male) of the fully recorded penguins."""
    with Path(__file__).with_name("penguins.csv").open(encoding="utf-8", newline="") as file:
        birds = [bird for bird in csv.DictReader(file) if "NA" not in bird.values()]
    X = np.array([[float(bird[name]) for name in MEASUREMENTS] for bird in birds])
    species = np.array([SPECIES.index(bird["species"]) for bird in birds])
    return X, species, np.array([int(bird["sex"] == "male") for bird in birds])


def hold_out(X, y):
    """Keep every third penguin back. Returns X, y to train on, then X, y to test on."""
    held = np.arange(len(y)) % 3 == 2
    return X[~held], y[~held], X[held], y[held]


def accuracy(predictions, y):
    return np.mean(np.asarray(predictions) == y)


@contextmanager
def attempt(what):
    """Skip one piece of the experiment, and say why, if your code cannot do it yet."""
    try:
        yield
    except NotImplementedError as error:
        name = traceback.extract_tb(error.__traceback__)[-1].name
        print(f"  Skipped {what}: `{name}` is not written yet.")
    except Exception as error:
        print(f"  Skipped {what}: {type(error).__name__}: {error}. Do the checks pass?")


def bill_panels(title, count):
    figure = Figure(figsize=(4 * count, 4.2), layout="constrained")
    figure.suptitle(title)
    figure.supxlabel("bill length (mm)", fontsize="medium")
    figure.supylabel("bill depth (mm)", fontsize="medium")
    return figure, figure.subplots(1, count, sharex=True, sharey=True)


def shade(axes, predict, X, colours):
    """Colour the plane around the points X by what `predict` says there."""
    low, high = X.min(axis=0) - 1, X.max(axis=0) + 1
    across, up = np.meshgrid(*np.linspace(low, high, 120).T)
    labels = np.reshape(predict(np.column_stack([across.ravel(), up.ravel()])), across.shape)
    palette = ListedColormap(colours)
    axes.pcolormesh(across, up, labels, cmap=palette, vmin=0, vmax=len(colours) - 1, alpha=0.2)


def trees_and_forest(work):
    print("Which species, from the bill alone?")
    measurements, species, _ = load()
    X, y, X_held, y_held = hold_out(measurements[:, :2], species)
    rng, learner = np.random.default_rng(SEED), tree_learner(DEPTH)
    figure, panels = bill_panels("Single trees change with the sample; a forest evens them out", 3)

    def draw(axes, name, predict):
        score = f"{name}: {accuracy(predict(X_held), y_held):.1%} held-out accuracy"
        shade(axes, predict, X, COLOURS)
        for label, kind in enumerate(SPECIES):
            axes.scatter(
                *X[y == label].T, s=12, c=COLOURS[label], marker=MARKERS[label], label=kind
            )
        axes.set_title(score, fontsize="medium")
        axes.legend(loc="lower left", fontsize="small")
        print(f"  {score}")

    with attempt("the single trees"):
        trees = work.bagging(X, y, learner, 2, rng)
        draw(panels[0], "one tree", trees[0])
        draw(panels[1], "another tree", trees[1])
    with attempt("the forest"):
        forest = work.random_forest(X, y, learner, SIZES[-1], rng)
        draw(panels[2], f"forest of {SIZES[-1]}", partial(work.predict_ensemble, forest))
    return figure


def error_against_size(work):
    print("Male or female, from all four measurements?")
    measurements, _, sex = load()
    X, y, X_held, y_held = hold_out(measurements, sex)
    rng, most = np.random.default_rng(SEED), SIZES[-1]
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.set(title="Telling a penguin's sex", xlabel="models", ylabel="held-out error (%)")

    def draw(name, predict_with_first):
        scores = np.array([accuracy(predict_with_first(size), y_held) for size in SIZES])
        axes.plot(SIZES, 100 * (1 - scores), marker=".", label=f"{name}: {1 - scores[-1]:.1%}")
        axes.legend(title=f"error with {most} models")
        print(f"  {name}: {scores[0]:.1%} held-out accuracy alone, {scores[-1]:.1%} with {most}")

    with attempt("bagging"):
        bag = work.bagging(X, y, tree_learner(DEPTH), most, rng)
        draw("bagged trees", lambda size: work.predict_ensemble(bag[:size], X_held))
    with attempt("the forest"):
        forest = work.random_forest(X, y, tree_learner(DEPTH), most, rng)
        draw("random forest", lambda size: work.predict_ensemble(forest[:size], X_held))
    with attempt("AdaBoost"):
        stumps, says = work.boosting(X, y, tree_learner(1), most, rng)
        says = np.asarray(says)
        draw("AdaBoost stumps", lambda n: work.predict_boosted(stumps[:n], says[:n], X_held))
    with attempt("gradient boosting"):
        learner = gradient_learner(work.leaf_weight, work.split_gain)
        outputs = [tree(X_held) for tree in work.gradient_boosting(X, y, learner, most, RATE)]
        # A positive rate does not change the margin's sign, so it can be left out here.
        draw("gradient boosting", lambda size: np.sum(outputs[:size], axis=0) > 0)
    return figure


def growing_weights(work):
    print("Chinstrap or not, from the bill alone?")
    measurements, species, _ = load()
    X, y, X_held, y_held = hold_out(measurements[:, :2], (species == 1).astype(int))
    figure, panels = bill_panels("AdaBoost's weights (dot area) grow on the rows it misses", 3)
    shown = dict(zip([1, 2, 12], panels, strict=True))
    colours = np.array(["#7f7f7f", COLOURS[1]])
    with attempt("the weights"):
        stumps, says = work.boosting(X, y, tree_learner(1), SIZES[-1], np.random.default_rng(SEED))
        area = np.full(len(X), 1 / len(X))
        for number, stump in enumerate(stumps[: max(shown)], start=1):
            wrong = stump(X) != y
            if axes := shown.get(number):
                shade(axes, stump, X, colours)
                rims = np.where(wrong, "red", colours[y])
                axes.scatter(*X.T, s=5000 * area, c=colours[y], edgecolors=rims, linewidths=0.8)
                axes.set_title(f"round {number}: {wrong.sum()} missed, in red", fontsize="medium")
            area = np.asarray(work.reweight(area, wrong)[0])
        score = accuracy(work.predict_boosted(stumps, np.asarray(says), X_held), y_held)
        found = f"Chinstrap (purple) or not: {score:.1%} held-out accuracy, {len(stumps)} stumps"
        figure.suptitle(f"{figure.get_suptitle()}\n{found}")
        print(f"  one stump: {accuracy(stumps[0](X_held), y_held):.1%} held-out accuracy")
        print(f"  {len(stumps)} boosted stumps: {score:.1%} held-out accuracy")
    return figure


def main(work):
    """Run the experiment on the functions of `work`. Returns the figures that were drawn."""
    figures = []
    for experiment in (trees_and_forest, error_against_size, growing_weights):
        figure = experiment(work)
        if any(axes.has_data() for axes in figure.axes):
            figure.savefig(f"{experiment.__name__}.png", dpi=110)
            print(f"  Saved {experiment.__name__}.png")
            figures.append(figure)
    return figures


if __name__ == "__main__":
    import ensembles

    main(ensembles)
