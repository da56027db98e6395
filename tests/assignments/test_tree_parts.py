"""One slip in a tree builder costs one part, however the builder is written."""

from pathlib import Path

import pytest

NAME = "decision_trees"
REFERENCE = (Path(__file__).parents[2] / "solutions" / NAME / f"{NAME}.py").read_text()
BUILDERS = ("build_tree", "build_regression_tree")

# One builder as a student might write it, with a line of its own for each rule.
BUILDER = """
def BUILD(X, y, max_depth, min_samples, min_gain, depth=0):
    if len(set(y)) == 1: return {"value": y[0]}
    if depth >= max_depth: return {"value": LEAF(y)}
    if len(y) < min_samples: return {"value": LEAF(y)}
    most, best = -1, None
    for j in range(X.shape[1]):
        values = np.unique(X[:, j])
        for t in values[:-1]:
            gain = GAIN(y, X[:, j] <= t)
            if gain > most: most, best = gain, (j, t)
    if most <= min_gain: return {"value": LEAF(y)}
    j, t = best
    left = X[:, j] <= t
    a = BUILD(X[left], y[left], max_depth, min_samples, min_gain, depth + 1)
    b = BUILD(X[~left], y[~left], max_depth, min_samples, min_gain, depth + 1)
    return {"feature": j, "threshold": t, "left": a, "right": b}
"""
HELPERS = """
def commonest(y): return int(2 * sum(y) > len(y))
def average(y): return sum(y) / max(len(y), 1)
def by_spread(y, left): return _reduction(np.var if y.dtype == int else np.std, y, left)
"""

PURITY = "len(set(y)) == 1"
DEPTH = "depth >= max_depth"
SAMPLES = "len(y) < min_samples"
GAIN = "most <= min_gain"
WRONG_SCORE = {"GAIN(": "by_spread("}
WRONG_LEAF = {"LEAF(y)": "y[0]"}

RIGHT_STYLES = {
    "as it stands": {},
    "purity is left to the gain rule": {PURITY: "len(y) == 1", GAIN: "most <= min_gain + 1e-12"},
    "an empty side gains a rounding error": {
        "values[:-1]": "values",
        "GAIN(": "len(y) % 2 * 1e-17 + GAIN(",
        "LEAF(y)": "LEAF(y) + 0 * y[0]",
    },
}
# The edits, and the mistake that must be named.
STOPPING_SLIPS = {
    "gain compared with 0": ({GAIN: "most <= 0"}, "min-gain-ignored"),
    "gain compared with a constant": ({GAIN: "most < 0.05"}, "min-gain-ignored"),
    "any split is taken": ({GAIN: "best is None"}, "min-gain-ignored"),
    "no gain rule, so it crashes on equal rows": ({GAIN: "False"}, "min-gain-ignored"),
    "no gain rule, so a side is empty": (
        {GAIN: "False", "values[:-1]": "values"},
        "min-gain-ignored",
    ),
    "no gain rule, so it keeps its first guess": (
        {GAIN: "False", "-1, None": "0, (0, 0.0)"},
        "min-gain-ignored",
    ),
    "no gain rule, so it returns nothing": (
        {f'{GAIN}: return {{"value": LEAF(y)}}': "best is None: return"},
        "min-gain-ignored",
    ),
    "gain not passed on": ({"min_gain, depth + 1": "0, depth + 1"}, "min-gain-only-at-the-root"),
    "an equal gain is enough": ({GAIN: "most < min_gain"}, "splits-at-exactly-min-gain"),
    "no depth rule": ({DEPTH: "False"}, "max-depth-ignored"),
    "depth not counted": ({"depth + 1": "depth"}, "max-depth-ignored"),
    "depth not counted on the right": (
        {"depth + 1)\n    return": "depth)\n    return"},
        "max-depth-ignored",
    ),
    "too deep": ({DEPTH: "depth > max_depth"}, "one-level-too-deep"),
    "too shallow": ({"depth=0": "depth=1"}, "one-level-too-shallow"),
    "no rows rule": ({SAMPLES: "False"}, "min-samples-ignored"),
    "rows compared with 2": ({SAMPLES: "len(y) < 2"}, "min-samples-ignored"),
    "rows off by one": ({SAMPLES: "len(y) <= min_samples"}, "min-samples-off-by-one"),
    "a depth of its own": ({DEPTH: "depth >= 3"}, None),
    "a number of rows of its own": ({SAMPLES: "len(y) < 5"}, None),
    "limits swapped": (
        {"min_samples, min_gain, depth + 1": "min_gain, min_samples, depth + 1"},
        None,
    ),
    "no rule for equal rows": ({GAIN: "0 <= most <= min_gain"}, None),
    "neither purity nor gain": ({PURITY: "len(y) == 1", GAIN: "best is None"}, None),
    "no rule but purity": ({DEPTH: "False", SAMPLES: "False", GAIN: "False"}, None),
}
SPLIT_SLIPS = {
    "wrong score": WRONG_SCORE,
    "wrong leaves": WRONG_LEAF,
    "wrong leaves at max_depth alone": {
        'max_depth: return {"value": LEAF(y)': 'max_depth: return {"value": y[0]'
    },
    "wrong leaves below min_samples alone": {
        'samples: return {"value": LEAF(y)': 'samples: return {"value": y[-1]'
    },
    "wrong key": {'"value"': '"label"'},
    "branches swapped": {'"left": a, "right": b': '"left": b, "right": a'},
    "first column skipped": {"range(X": "range(1, X"},
    "first column alone": {"range(X.shape[1])": "[0]"},
    "last gap skipped": {"values[:-1]": "values[:-2]"},
    "last gap skipped unless it is the only one": {
        "values[:-1]": "values[:-1][: max(len(values) - 2, 1)]"
    },
    "cut at the mean": {"values[:-1]": "[X[:, j].mean()]"},
    "last split wins": {"gain > most": "gain > 0"},
    "a threshold of 0 is passed over": {"gain > most": "t and gain > most"},
    "crashes on a constant column": {"values[:-1]": "[values[0], values[1], *values[2:]]"},
}
SLIPS_IN_BOTH = {
    "never splits": {PURITY: "True", '{"value": y[0]}': '{"value": LEAF(y)}'},
    "splits once": {DEPTH: "depth >= min(max_depth, 1)"},
    "wrong score, no gain rule": WRONG_SCORE | {GAIN: "most <= 0"},
    "wrong score, gain not passed on": WRONG_SCORE | {"min_gain, depth + 1": "0, depth + 1"},
    "wrong score, an equal gain is enough": WRONG_SCORE | {GAIN: "most < min_gain"},
    "wrong score, too deep": WRONG_SCORE | {DEPTH: "depth > max_depth"},
    "wrong score, rows off by one": WRONG_SCORE | {SAMPLES: "len(y) <= min_samples"},
    "wrong score, no rule for equal rows": WRONG_SCORE | {GAIN: "0 <= most <= min_gain"},
    "wrong leaves, gain halved": WRONG_LEAF | {GAIN: "most / 2 <= min_gain"},
}


@pytest.fixture
def graded(judge_quickly):
    def run(edits, **job):
        builder = BUILDER
        for old, new in edits.items():
            assert old in builder
            builder = builder.replace(old, new)
        classes = builder.replace("BUILD", BUILDERS[0]).replace("LEAF", "commonest")
        numbers = builder.replace("BUILD", BUILDERS[1]).replace("LEAF", "average")
        source = (
            REFERENCE.replace("def build_", "def unused_")
            + HELPERS
            + classes.replace("GAIN", "information_gain")
            + numbers.replace("GAIN", "variance_reduction")
        )
        judgement = judge_quickly(NAME, source, only=BUILDERS, **job)
        assert judgement.fault is None
        return judgement.exercises

    return run


def scores(results):
    return [result.score for result in results]


@pytest.mark.parametrize("style", RIGHT_STYLES)
def test_a_right_builder_earns_everything(graded, style):
    assert scores(graded(RIGHT_STYLES[style])) == [18, 12]


@pytest.mark.parametrize("slip", STOPPING_SLIPS)
def test_a_slip_in_a_stopping_rule_keeps_the_splits_and_is_named(graded, slip):
    edits, mistake = STOPPING_SLIPS[slip]
    results = graded(edits, hidden_only=not mistake)
    assert scores(results) == [12, 8]
    if mistake:
        named = [result.diagnosis and result.diagnosis.mistake for result in results]
        assert named == [mistake, f"regression-{mistake}"]


@pytest.mark.parametrize("slip", SPLIT_SLIPS)
def test_a_slip_in_the_splits_or_leaves_keeps_the_stopping_rules(graded, slip):
    assert scores(graded(SPLIT_SLIPS[slip], hidden_only=True)) == [6, 4]


@pytest.mark.parametrize("slips", SLIPS_IN_BOTH)
def test_a_slip_in_one_part_does_not_excuse_a_slip_in_the_other(graded, slips):
    assert scores(graded(SLIPS_IN_BOTH[slips], hidden_only=True)) == [0, 0]
