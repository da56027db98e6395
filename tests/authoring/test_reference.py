import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.build import build
from autograder.authoring.reference import TODO, read_reference, stub_texts
from autograder.base.errors import GraderError

VARIANCE = "def variance(x):\n    ### BEGIN SOLUTION\n    return 2\n    ### END SOLUTION\n"


def stub_of(course, source, newline="\n", encoding="utf-8"):
    files = course.files("stats")
    files.reference.write_text(source, encoding=encoding, newline=newline)
    return stub_texts(files, course.assignment("stats"))["stats.py"]


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_regions_become_todos_and_helpers_go(course, newline, encoding):
    source = '''import math
### BEGIN SOLUTION
import statistics
### END SOLUTION
class mean:
    """Has ### BEGIN SOLUTION in its docstring."""
    def given(self):
        return 1
    def asked(self):
        for _ in "é":
            ## begin solution
            secret = 1  # a secret
            # END SOLUTION
    ### BEGIN SOLUTION
    @staticmethod
    def _secret(): ...
    ### END SOLUTION
### BEGIN SOLUTION
def _secret():
    return 3


### END SOLUTION

'''
    assert (
        stub_of(course, source + VARIANCE, newline, encoding)
        == f'''import math
class mean:
    """Has ### BEGIN SOLUTION in its docstring."""
    def given(self):
        return 1
    def asked(self):
        for _ in "é":
            {TODO}
            raise NotImplementedError
    # TODO: add what this class needs.
    pass
def variance(x):
    {TODO}
    raise NotImplementedError
'''
    )


@pytest.mark.parametrize(
    ("mean", "says"),
    [
        ("def mean(x):\n    return 1", "line 1: `mean` has no solution markers"),
        ("mean = len", "gives `mean` away"),
        ("B\ndef mean(x):\n    return 1\nE", "`mean` has no solution markers"),
        ("def mean(x):\n    B\n    return 1", "line 2: `### BEGIN SOLUTION` is never closed"),
        ("def mean(x):\n    return 1\n    E", "line 3: `### END SOLUTION` closes nothing"),
        ("def mean(x):\n    B\n    E\n    return 1", "lines 2 to 3: put the markers round"),
        ("def mean(x):\n    return (\n B\n 1\n E\n)", "whole statements"),
        ("def mean(x):\n    B\n    if x:\n    E\n        return 1", "whole statements"),
        ("def mean(x):\n    B\n    return 1\ndef f(): ...\nE", "whole statements"),
        ("def mean(x):\n    return 1  B\n    E", "line 2: put the marker on a line of its own"),
        ("def mean(x):\n B\n return 1\n E\ndef mean(x):\n return 1", "line 5: `mean` has no"),
        ("def mean(x)\n", "line 1"),
    ],
)
def test_a_badly_marked_reference_builds_nothing(course, mean, says):
    files = course.files("stats")
    before = files.stub.read_bytes()
    source = mean.replace("B", "### BEGIN SOLUTION").replace(" E", " ### END SOLUTION")
    files.reference.write_text(source.replace("\nE", "\n### END SOLUTION") + "\n" + VARIANCE)
    with pytest.raises(GraderError, match=re.escape(says)) as error:
        build(course, "stats")
    assert str(files.reference) in str(error.value)
    assert files.stub.read_bytes() == before


def test_a_question_gets_a_place_for_its_answer(course):
    files = course.files("stats")
    with files.manifest.open("a") as manifest:
        manifest.write('[questions.why]\nprompt = "Why \\"\\"\\"?\\nSay so."\n')
    stub = stub_texts(files, course.assignment("stats"))["stats.py"]
    assert stub.endswith('# Why """?\n# Say so.\nwhy = r"""\nYOUR ANSWER HERE\n"""\n')
    assert ast.parse(stub).body[-1].targets[0].id == "why"


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["", "if x:", "while x:", "class A:"]))))
def test_exactly_the_marked_statements_are_removed(tmp_path_factory, statements):
    lines, indent = ["def f(x):", " pass"], " "
    for marked, opener in statements[:15]:
        if opener:
            lines.append(indent + opener)
            indent += " "
        marks = ["### BEGIN SOLUTION", "secret = 1", "### END SOLUTION"]
        lines += [indent + line for line in (marks if marked else ["given = 1"])]
    path = tmp_path_factory.getbasetemp() / "generated.py"
    path.write_text("\n".join(lines))
    stub = read_reference(path).stub()
    ast.parse(stub)
    assert "secret" not in stub
    assert stub.count("given") == path.read_text().count("given")
