"""Tweaks are spliced by offsets, whatever the layout of the function."""

import ast
import textwrap

import pytest

from autograder.model.work import Work
from autograder.source.routines import routines_of
from autograder.source.tweaks.draft import Draft
from autograder.source.tweaks.listing import tweaks_of
from autograder.source.tweaks.vocabulary import Vocabulary


def tweaked(source):
    """Map each program that one tweak makes to the line that it blames."""
    (routine,) = routines_of(Work.of("m", textwrap.dedent(source)))
    draft, found = Draft(routine, {}, [], Vocabulary()), {}
    for tweak in sorted(tweaks_of(draft, routine.lines), reverse=True):
        text = draft.text.encode()
        for start, end, new in sorted(tweak.splices, reverse=True):
            text = text[:start] + new.encode() + text[end:]
        try:
            found[ast.unparse(ast.parse(text)).replace(" pass\n", "\n")] = tweak.line
        except SyntaxError:
            continue
    return found


@pytest.mark.parametrize(
    ("source", "mended", "line"),
    [
        ("def f(a, b):\n    return len('é€') + a < b", "len('é€') + a <= b", 2),
        ("def f(a, b):\n\treturn (a +\n\t\tb * 2)", "a + b ** 2", 3),
        ("def f(a, b):\n    return a + b / 2", "(a + b) / 2", 2),
        ("class C:\n    @property\n    def f(self): return self.n - 1", "self.n + 1", 3),
        ("def f(x):\n    x.strip()\n    return x", "x = x.strip()", 2),
        ("def f(x):\n    for a in x:\n        if a: return 1\n        else:\n            return 0",
         "\n    return 0", 5),
    ],
)  # fmt: skip
def test_a_slip_has_a_tweak_that_blames_its_line(source, mended, line):
    assert line in {at for text, at in tweaked(source).items() if mended in text}
