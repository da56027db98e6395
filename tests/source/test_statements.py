"""The definition that is shown to people is the one that is graded."""

import pytest

from autograder.model.work import Work
from autograder.source.excerpts import excerpts
from autograder.source.statements import written_definitions

FUNCTION = "def work(x):\n    return x\n"
CLASS = "class work:\n    def fit(self): return 1\n"


@pytest.mark.parametrize(
    ("above", "below", "line"),
    [
        (FUNCTION, "def work(x):\n    return -x\n", 3),
        (FUNCTION, "def work(x):\n    raise ValueError\n", 3),
        (FUNCTION, "def work(x):\n    raise NotImplementedError\n", 1),
        (FUNCTION, "work = work(1)\n", 1),
        (CLASS, "class work:\n    def fit(self): raise NotImplementedError\n", 1),
    ],
)
def test_the_last_definition_counts_unless_it_is_a_stub_or_scratch(above, below, line):
    work = Work.of("hw", above + below)
    assert [excerpt.node.lineno for excerpt in excerpts(work, ["work"])] == [line]
    assert written_definitions(work.main, ["work"])[-1].lineno == line
