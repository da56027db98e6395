import pytest

from autograder.authoring.build import outdated
from autograder.authoring.scaffold import new_assignment
from autograder.base.errors import GraderError

NOT_MODULES = ["week-1", "1st", "class", "../up", "a.b", "", "a\n", "é", "_a", "a" * 300]
TAKEN = ["random", "Random", "numpy", "pytest", "pandas", "check", "mistakes", "stats", "Stats"]


def test_it_is_built(course):
    new_assignment(course, "week_1")
    assert course.assignment("week_1").title == "Week 1"
    assert not outdated(course, "week_1")


@pytest.mark.parametrize("name", NOT_MODULES + TAKEN)
def test_a_bad_name_writes_nothing(course, name):
    before = sorted(course.root.rglob("*"))
    with pytest.raises(GraderError):
        new_assignment(course, name)
    assert sorted(course.root.rglob("*")) == before
