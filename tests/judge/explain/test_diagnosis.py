"""Which known mistake is named, given how code behaves on the public checks."""

import pytest

from autograder.judge.explain.diagnosis import KnownMistake, name_mistakes


def wrong(value):
    return [["1", ["", value]], None]


ONE, TWO, ERROR = wrong(1.0), wrong(2.0), ["raised", "TypeError"]
KNOWN = {
    "a": [ONE, ONE, None, None],
    "b": [TWO, None, None, None],
    "c": [TWO, None, TWO, None],
    "d": [None, None, None, ["raised", "KeyError"]],
}


@pytest.mark.parametrize(
    ("observed", "named"),
    [
        pytest.param([ONE, ONE, None, None], "a", id="the same"),
        pytest.param([ONE, ONE, ERROR, ERROR], "a", id="and errors"),
        pytest.param([ONE, ONE, ONE, None], None, id="and another wrong answer"),
        pytest.param([ONE, ERROR, None, None], None, id="an error hides some evidence"),
        pytest.param([TWO, None, ERROR, None], None, id="an error hides the difference"),
        pytest.param([None, None, None, ERROR], None, id="only another error"),
    ],
)
def test_errors_do_not_keep_a_mistake_from_being_named_unless_they_hide_it(observed, named):
    known = [KnownMistake("f", name, "", "", behaviour) for name, behaviour in KNOWN.items()]
    diagnosis = name_mistakes(observed, known)
    assert (diagnosis and diagnosis.mistake) == named
