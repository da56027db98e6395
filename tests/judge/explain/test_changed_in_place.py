"""Feedback on an exercise that changes its argument speaks of the changed value."""

import pytest

from tests.sandbox.boundary import oracle

REFERENCE = "def echo(items):\n    items[:] = [2 * x for x in items]\n"
CHECK = """
import pytest
from autograder.checks import expect

@pytest.mark.exercise("echo")
def test_two_items(student):
    items = [1, 5]
    student.echo(items)
    {}
"""
MISTAKES = '''
from autograder.checks.catalogue import mistake

@mistake("echo", nudge="Twice, not squared.")
def squares(items):
    """The items are squared."""
    items[:] = [x * x for x in items]
'''


@pytest.mark.parametrize("assertion", ["expect.equal(items, [2, 10])", "assert items == [2, 10]"])
def test_it_is_shown_and_named_as_it_was_compared(tmp_path, assertion):
    check = CHECK.format(assertion)
    course = oracle.write_course(tmp_path, REFERENCE, check, public=check)
    course.files("shop").mistakes.write_text(MISTAKES)
    with oracle.grading(course) as judge:
        (squared,), (tripled,), (untouched,) = (
            judge(REFERENCE.replace(*change)).exercises
            for change in [("2 *", "x *"), ("2 *", "3 *"), ("items[:] =", "return")]
        )
    assert [list(each.mistakes) for each in (squared, tripled, untouched)] == [["squares"], [], []]
    example = tripled.walkthrough.check.example
    assert example.actual == "[3, 15]"
    assert "0.5 times" not in str(tripled.diagnosis)
