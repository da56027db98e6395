"""Mending, fuzzed: it never fails, and never moves a line."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.intake.mending import mend
from autograder.model.work import SourceFile
from autograder.source.experiments import readings_of
from autograder.source.program import CompiledWork

LINES = [
    *(
        "class A:",
        "class mean(B):",
        "if __name__ == '__main__':",
        "try:",
        "except E: pass",
        "else:",
    ),
    *("def mean(self, x):", "def cost(x): return math.e + c", "def __init__(self): pass", "@a.b"),
    *("return 1", "pass", "import mth", "imprt math", "from a import *", "c = 1", "cost(c)"),
    *("for c in (): del c", "'''", "(", "\\", "```", "# c", ""),
]
line = st.tuples(
    st.sampled_from(["", "", " ", "    ", "\xa0", "\t", " " * 8]), st.sampled_from(LINES)
)
text = st.lists(line.map("".join), max_size=10).map("\n".join)
cell = st.fixed_dictionaries(
    {
        "cell_type": st.sampled_from(["code", "code", "markdown"]),
        "source": text,
        "execution_count": st.sampled_from([None, 1, 2, 3, "4"]),
    }
)


@settings(max_examples=200)
@given(text)
def test_any_module_keeps_its_lines(kit, source):
    mended = mend(SourceFile("a.py", "a", f"{source}\n# last"), kit.assignment, kit.stub).source
    assert mended.text.split("\n")[source.count("\n") + 1].endswith("# last")


@settings(max_examples=100)
@given(st.lists(cell, max_size=4))
def test_any_notebook_gives_programs_whose_lines_are_in_its_cells(kit, cells):
    work = kit.choose({"line_fit.ipynb": json.dumps({"cells": cells})}).work
    exercises = kit.assignment.exercises
    for version in (*work.versions, *readings_of(work, exercises)):
        statements = CompiledWork(version, exercises).statements
        assert all(", cell " in version.main.label(statement.line) for statement in statements)


def test_tidy_work_is_left_as_it_is(kit):
    work = kit.choose({"line_fit.py": kit.done + 'ANSWER = r"""\nA\xa0b\n"""\n'}).work
    assert ("\xa0" in work.main.text, work.identity.keys()) == (True, {"main", "helpers"})
    assert readings_of(work, kit.assignment.exercises) == []
