import pytest

from autograder.authoring.importing.roles import SuiteFolder
from autograder.base.errors import GraderError

TEST = "from leap import is_leap\ndef test_it(): assert is_leap(4)\n"
RIGHT, STUB = "def is_leap(y): return y % 4 == 0\n", "def is_leap(y): pass\n"


def roles(files, solutions=(), stubs=()):
    encoded = {name: text.encode() for name, text in files.items()}
    found = SuiteFolder(encoded, list(solutions), list(stubs)).roles("week1")
    return found.solution, found.stub


@pytest.mark.parametrize(
    "path",
    ["solution.py", ".meta/example.py", "solution/leap.py", "leap_solution.py", "Answers/key.py"],
)
def test_finds_a_solution_by_its_name_and_takes_the_file_in_place_as_the_stub(path):
    files = {"leap_test.py": TEST, "leap.py": STUB, path: RIGHT}
    assert roles(files) == ({"leap.py": path}, {"leap.py": "leap.py"})


def test_a_named_solution_may_be_called_anything():
    files = {"tests/test_leap.py": TEST, "mine.py": RIGHT, "given.py": STUB}
    assert roles(files, ["mine.py"], ["given.py"]) == (
        {"leap.py": "mine.py"},
        {"leap.py": "given.py"},
    )


@pytest.mark.parametrize("path", ["leap.py", "src/leap.py"])
def test_with_no_other_the_file_in_place_is_the_solution(path):
    assert roles({"tests/test_leap.py": TEST, path: RIGHT}) == ({path: path}, {})


def test_a_file_stays_in_the_folder_that_the_tests_put_on_the_path():
    test = f"import sys\nsys.path.insert(0, '../lib')\n{TEST}"
    assert roles({"tests/test_leap.py": test, "lib/leap.py": RIGHT})[0] == {
        "lib/leap.py": "lib/leap.py"
    }


def test_an_example_of_use_is_not_taken_for_the_solution():
    files = {"test_leap.py": TEST, "leap.py": RIGHT, "example.py": "import leap\nprint(1)\n"}
    assert roles(files) == ({"leap.py": "leap.py"}, {})


def test_a_module_may_have_a_name_that_sounds_like_a_solution():
    files = {"test_it.py": TEST.replace("from leap", "from model"), "model.py": RIGHT}
    assert roles(files) == ({"model.py": "model.py"}, {})


def test_helpers_of_the_tests_and_given_modules_are_not_handed_in():
    files = {
        "test_leap.py": f"import checks, years\nfrom tests_common import x\n{TEST}",
        "checks.py": "import pytest\n",
        "tests_common.py": "x = 1\n",
        "years.py": "FIRST = 1582\n",
        "leap.py": STUB,
        "solution.py": RIGHT,
    }
    assert roles(files)[0] == {"leap.py": "solution.py"}


def test_a_reference_that_the_tests_compare_with_is_not_handed_in():
    files = {"test_leap.py": f"import reference\n{TEST}", "leap.py": STUB, "reference.py": RIGHT}
    assert roles(files) == ({"leap.py": "reference.py"}, {"leap.py": "leap.py"})


def test_a_helper_that_the_solution_in_place_does_not_use_is_the_tests():
    files = {"test_leap.py": f"import helpers\n{TEST}", "leap.py": RIGHT, "helpers.py": "x = 1"}
    assert roles(files) == ({"leap.py": "leap.py"}, {})


def test_a_file_that_tests_check_by_itself_is_handed_in_and_an_expected_output_is_not():
    tests = f"""{TEST}
def test_name(): assert "Name:" in open("answers.txt").read()
def test_output(): assert str(is_leap(4)) == open("expected.txt").read()
"""
    files = {
        "test_leap.py": tests,
        "leap.py": RIGHT,
        "answers.txt": "Name: A",
        "expected.txt": "True",
    }
    assert set(roles(files)[0]) == {"leap.py", "answers.txt"}


def test_several_solutions_go_to_the_modules_that_they_supply():
    files = {
        "test_all.py": f"from days import length\n{TEST}",
        "solutions/a.py": RIGHT,
        "solutions/b.py": "def length(): return 365\n",
    }
    assert roles(files)[0] == {"leap.py": "solutions/a.py", "days.py": "solutions/b.py"}


def test_a_package_brings_the_modules_that_it_imports():
    files = {
        "tests/test_it.py": TEST,
        "solution/leap/__init__.py": "from .rules import is_leap\n",
        "solution/leap/rules.py": RIGHT,
    }
    assert set(roles(files)[0]) == {"leap/__init__.py", "leap/rules.py"}


def test_says_what_is_lacking():
    with pytest.raises(GraderError, match=r"week1 need leap\.py.*--solution"):
        roles({"test_leap.py": TEST})
    with pytest.raises(GraderError, match="week1 has no tests"):
        roles({"leap.py": RIGHT})
