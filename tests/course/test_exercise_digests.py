import pytest

from autograder.course.exercise_digests import digests_by_exercise

SUITE = """
import pytest
LIMIT = 1
def inner(): return 2
def helper(): return inner()
def cases(): return [3]
def setup_module(): print(4)
@pytest.fixture
def data(): return made()
def made(): return 5
@pytest.mark.exercise("a")
def test_a(student): assert helper() == 6
@pytest.mark.exercise("b")
@pytest.mark.parametrize("x", cases())
def test_b(student, x): assert 7
@pytest.mark.exercise("a")
class TestBoth:
    @pytest.mark.exercise("c")
    def test_c(self): assert 8
@pytest.mark.exercise(NAME)
def test_any(): assert 9
"""


def outdated(before, after):
    old, new = (digests_by_exercise(text.encode(), "abc") for text in (before, after))
    return "".join(name for name in old if old[name] != new[name])


@pytest.mark.parametrize(
    ("number", "exercises"),
    dict(
        zip("123456789", ["abc", "a", "abc", "abc", "abc", "a", "b", "ac", "abc"], strict=True)
    ).items(),
)
def test_an_edit_outdates_each_exercise_that_it_can_bear_on(number, exercises):
    assert outdated(SUITE, SUITE.replace(number, "0")) == exercises


def test_a_comment_between_checks_outdates_nothing():
    assert outdated(SUITE, SUITE.replace("def inner", "# Why.\n\ndef inner")) == ""


@pytest.mark.parametrize("more", ["globals()['help' + 'er']", "def broken("])
def test_a_file_that_cannot_be_taken_apart_counts_whole(more):
    assert outdated(SUITE + more, SUITE.replace("2", "0") + more) == "abc"
