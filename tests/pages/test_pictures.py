import re
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model.judgement import Curves, TreeNode
from autograder.pages.pictures import draw_curves, draw_tree

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
TREES = st.recursive(
    st.builds(TreeNode, st.text(max_size=60)),
    lambda inner: st.builds(TreeNode, st.text(max_size=60), st.lists(inner, max_size=3)),
    max_leaves=12,
)


def points(path):
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([^ ]+) ([^Lh]+)", path)]


def test_larger_values_are_higher_and_a_gap_breaks_the_line():
    plot = draw_curves(Curves("z", [2, 0, 1], [0, 1, None], [1, 0, 0.5]))
    assert points(plot.expected) == [(52, 204), (230, 108), (408, 12)]
    assert points(plot.actual) == [(52, 12), (408, 204)]
    assert plot.actual.count("M") == 2
    assert plot.has_gaps
    assert plot.y_ticks[0] == (204, "0")


@given(st.lists(st.tuples(NUMBERS, st.none() | NUMBERS, NUMBERS), max_size=6))
def test_any_values_stay_inside_the_picture(rows):
    plot = draw_curves(Curves("z", *([row[i] for row in rows] for i in range(3))))
    assert all(52 <= x <= 408 and 12 <= y <= 204 for x, y in points(plot.actual + plot.expected))
    assert 1 <= len(plot.y_ticks) <= 7


@settings(max_examples=40)
@given(TREES)
def test_a_trees_nodes_fit_and_never_overlap(tree):
    drawing = draw_tree(tree)
    level = [drawing.root]
    while level:
        edges = [box.x + side * box.width / 2 for box in level for side in (-1, 1)]
        assert all(a < b for a, b in pairwise([0, *edges, drawing.width]))
        assert level[0].y + 28 < drawing.height
        level = [child for box in level for child in box.children]
