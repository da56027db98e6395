import ast

import pytest

from autograder.source.merging import Spelling, merged


def spelt(body):
    return Spelling.of(ast.parse(f"def f(x):\n    {body}").body[0])


@pytest.mark.parametrize(
    ("base", "one", "other", "both"),
    [
        ("a(x) + b(x)", "c(x) + b(x)", "a(x) - b(x)", "c(x) - b(x)"),
        ("a(x) / 2", "-(a(x) / 2)", "b(x) / 2", "-(b(x) / 2)"),
        ("a(x) / 2", "a(x)", "b(x) / 2", "b(x)"),
        ("x * 3 / 2 / m", "x * 3 / m", "x * 3 / 2", "x * 3"),
        ("g(x)", "g(x, p=1)", "g(x[1:], q=2)", "g(x[1:], p=1, q=2)"),
        ("a(); b(x); c()", "b(x); a(); c()", "a(); b(x); d()", "b(x); a(); d()"),
        ("g(x, 0)", "g(x, 0.0)", "h(x, 0)", "h(x, 0.0)"),
        ("x / 2", "x / 3", "x / 4", None),
        ("g(x)", "g(x, p=1)", "g(x, p=2)", None),
    ],
)
def test_two_changes_are_both_made_unless_they_collide(base, one, other, both):
    result = merged([spelt(base)], spelt(one), spelt(other))
    definition = result and result.definition("pair")
    assert (definition and Spelling.of(definition)) == (both and spelt(both))
