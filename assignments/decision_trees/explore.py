"""Tries your own functions on the Palmer penguins: python explore.py"""

import csv
import importlib
import traceback
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

SEED = 0  # picks the penguins that are held out
ISLANDS = ["Biscoe", "Dream", "Torgersen"]
MEASURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#999999"


def load_penguins():
    """The training penguins and the held-out ones, each as a dictionary of columns."""
    with Path(__file__).with_name("penguins.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if all(row[m] != "NA" for m in MEASURES)]
    columns = {name: np.array([float(row[name]) for row in rows]) for name in MEASURES}
    columns["island"] = np.array([row["island"] for row in rows])
    columns["chinstrap"] = np.array([int(row["species"] == "Chinstrap") for row in rows])
    held_out, training = np.split(
        np.random.default_rng(SEED).permutation(len(rows)), [len(rows) // 3]
    )
    return [
        {name: column[part] for name, column in columns.items()} for part in (training, held_out)
    ]


def number(value):
    return float(np.asarray(value).item())


def draw_tree(axes, tree, question, classes):
    """Leaves stand side by side, and each question above the middle of its two branches."""
    leaves = []

    def draw(node, depth):
        if node.get("left") is None:
            label = int(number(node["value"]))
            x, text, colour = len(leaves), classes[label], ["#cfe6f5", "#fbd9bf"][label]
            leaves.append(node)
        else:
            ends = draw(node["left"], depth + 1), draw(node["right"], depth + 1)
            x, colour = sum(ends) / 2, "white"
            text = question(int(number(node["feature"])), number(node["threshold"]))
            for end, answer in zip(ends, ["yes", "no"], strict=True):
                axes.plot([x, end], [-depth, -depth - 1], color=GREY)
                backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
                axes.text(
                    (x + end) / 2, -depth - 0.5, answer, ha="center", va="center", bbox=backing
                )
        box = {"boxstyle": "round,pad=0.4", "facecolor": colour, "edgecolor": GREY}
        axes.text(x, -depth, text, ha="center", va="center", bbox=box)
        return x

    draw(tree, 0)
    axes.set_xlim(-0.6, len(leaves) - 0.4)
    axes.margins(y=0.15)
    axes.set_axis_off()


def entropy_picture(work, training, held_out):
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    axes = figure.subplots()
    nodes = [(np.arange(100) < ones).astype(int) for ones in range(101)]
    axes.plot(np.linspace(0, 1, 101), [number(work.entropy(y)) for y in nodes], color=BLUE)
    for island, marker in zip(ISLANDS, "osx", strict=True):
        y = training["chinstrap"][training["island"] == island]
        bits = number(work.entropy(y)) + 0.0  # turns -0.0 into 0.0
        print(f"{island}: {y.sum()} of {len(y)} penguins are Chinstraps, entropy {bits:.3f} bits.")
        colour = "black" if marker == "x" else ORANGE
        axes.plot(y.mean(), bits, marker, color=colour, markersize=9, label=island)
    axes.set(title="Your entropy", xlabel="fraction of Chinstraps", ylabel="bits")
    axes.legend(loc="lower center")
    return figure


def first_questions(work, training, held_out):
    y, length = training["chinstrap"], training["bill_length_mm"]
    islands = np.asarray(work.one_hot(training["island"], ISLANDS), dtype=int)
    column = int(number(work.best_split(islands, y)))
    gain = number(work.information_gain(y, islands[:, column] == 1))
    print(f"The best island to ask about is {ISLANDS[column]}, which gains {gain:.3f} bits.")
    threshold = number(work.best_threshold(length, y))
    gain = number(work.information_gain(y, length <= threshold))
    print(f"The best threshold on bill length is {threshold:.2f} mm, which gains {gain:.3f} bits.")


def tree_picture(work, training, held_out):
    def features(penguins):
        islands = work.one_hot(penguins["island"], ISLANDS)
        return np.column_stack([penguins["bill_length_mm"], penguins["bill_depth_mm"], islands])

    def accuracy(tree, penguins):
        predictions = np.ravel(work.predict_tree(tree, features(penguins)))
        return np.mean(predictions == penguins["chinstrap"])

    def question(feature, threshold):
        bills = [f"bill {size}\n≤ {threshold:.4g} mm?" for size in ("length", "depth")]
        return [*bills, *(f"not on {island}?" for island in ISLANDS)][feature]

    depths, drawn = range(7), 4
    trees = [work.build_tree(features(training), training["chinstrap"], d, 2, 0.0) for d in depths]
    seen = [accuracy(tree, training) for tree in trees]
    unseen = [accuracy(tree, held_out) for tree in trees]
    for depth in depths:
        print(
            f"max_depth {depth}: training accuracy {seen[depth]:.1%}, held-out {unseen[depth]:.1%}."
        )

    figure = Figure(figsize=(12, 4.8), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[2, 1])
    draw_tree(left, trees[drawn], question, ["other", "Chinstrap"])
    left.set_title(f"Your tree with max_depth {drawn}: held-out accuracy {unseen[drawn]:.1%}")
    right.plot(depths, seen, "o-", color=BLUE, label="training")
    right.plot(depths, unseen, "s--", color=ORANGE, label="held-out")
    right.set(xlabel="max_depth", ylabel="accuracy")
    right.legend(loc="lower right")
    return figure


def regression_picture(work, training, held_out):
    def predict(tree, flippers):
        return np.ravel(work.predict_tree(tree, flippers.reshape(-1, 1)))

    def error(tree, penguins):
        misses = predict(tree, penguins["flipper_length_mm"]) - penguins["body_mass_g"]
        return np.sqrt(np.mean(misses**2))

    print("Errors are the root mean square of predicted less true body mass.")
    flippers, mass = training["flipper_length_mm"], training["body_mass_g"]
    grid = np.linspace(flippers.min(), flippers.max(), 600)
    figure = Figure(figsize=(12, 4), layout="constrained")
    panels = figure.subplots(1, 3, sharey=True)
    for axes, depth in zip(panels, [1, 3, 10], strict=True):
        tree = work.build_regression_tree(flippers.reshape(-1, 1), mass, depth, 2, 0.0)
        seen, unseen = error(tree, training), error(tree, held_out)
        print(f"max_depth {depth}: training error {seen:.0f} g, held-out {unseen:.0f} g.")
        axes.plot(flippers, mass, ".", color=GREY)
        axes.plot(grid, predict(tree, grid), color=ORANGE, linewidth=2)
        axes.set(
            title=f"max_depth {depth}: held-out error {unseen:.0f} g", xlabel="flipper length (mm)"
        )
    panels[0].set_ylabel("body mass (g)")
    return figure


# Each step's name, its code, and the functions of yours that it uses.
STEPS = [
    ("entropy", entropy_picture, ["entropy"]),
    (
        "first questions",
        first_questions,
        ["information_gain", "best_split", "one_hot", "best_threshold"],
    ),
    ("tree", tree_picture, ["one_hot", "build_tree", "predict_tree"]),
    (
        "regression",
        regression_picture,
        ["predict_tree", "variance_reduction", "build_regression_tree"],
    ),
]


def unwritten(work, names):
    """Those of `names` that are missing, still the stub, or return nothing on a tiny example."""
    found = set()
    for name in names:
        X, y = np.array([[0.0], [1.0]]), np.array([0, 1])
        examples = {
            "entropy": (y,),
            "information_gain": (y, y == 0),
            "best_split": (X.astype(int), y),
            "one_hot": (np.array(ISLANDS), ISLANDS),
            "best_threshold": (X[:, 0], y),
            "build_tree": (X, y, 1, 2, 0.0),
            "predict_tree": ({"value": 1}, X),
            "variance_reduction": (X[:, 0], y == 0),
            "build_regression_tree": (X, X[:, 0], 1, 2, 0.0),
        }
        try:
            if not hasattr(work, name) or getattr(work, name)(*examples[name]) is None:
                found.add(name)
        except NotImplementedError as error:
            # The stub that raised may be an earlier function, which this one calls.
            found.add(traceback.extract_tb(error.__traceback__)[-1].name)
    return sorted(found)


def main(work):
    """Run every step that the functions in `work` allow, and return the figures."""
    figures = []
    for name, step, uses in STEPS:
        print(f"\n{name.capitalize()}")
        try:
            if missing := unwritten(work, uses):
                print(f"Skipped. Not written yet: {', '.join(missing)}.")
            elif figure := step(work, *load_penguins()):
                figure.savefig(f"{name}.png", dpi=110)
                print(f"Saved {name}.png.")
                figures.append(figure)
        except Exception as error:
            print(f"Stopped by {type(error).__name__}: {error}")
            print(f"This step uses {', '.join(uses)}. See whether they pass their checks.")
    return figures


if __name__ == "__main__":
    try:
        module = importlib.import_module("decision_trees")
    except Exception as error:
        raise SystemExit(
            f"decision_trees.py does not load. {type(error).__name__}: {error}"
        ) from None
    main(module)
