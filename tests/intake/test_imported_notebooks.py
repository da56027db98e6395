"""Which of a student's cells and files are run, whatever has been done to the notebook."""

import base64
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.intake.answers import answers_in
from autograder.intake.imported import find_imported_work
from autograder.model.assignment import Assignment, Origins, Question, SuiteFormat
from autograder.model.submission import SubmittedFile
from tests.notebooks import (
    answer,
    by_hand,
    cell,
    code,
    graded,
    position,
    prose,
    stripped,
    text_of,
    written,
)

TODO = "    # YOUR CODE HERE\n    raise NotImplementedError()"
RELEASED = [
    cell("code", "import math", "setup", locked=True),
    prose("## Doubling"),
    answer("double", f"def double(x):\n{TODO}"),
    graded("test_double", "assert double(2) == 4"),
    answer("half", f"def half(x):\n{TODO}"),
    graded("test_half", "assert half(2) == 1"),
    prose("## Why?"),
    by_hand("markdown", "why", "YOUR ANSWER HERE", 2),
    cell("markdown", "## Draw it", "draw", task=True, locked=True, points=1),
    prose("## The end"),
]
OTHER = [prose("## Sets"), answer("union", f"def union(a, b):\n{TODO}"), graded("t", "assert 1")]
DOUBLE, HALF = "def double(x):\n    return 2 * x", "def half(x):\n    return x / 2"
DONE = written(RELEASED, double=DOUBLE, half=HALF, why="It undoes it.")
IN_ORDER = ["setup", DOUBLE, "test_double", HALF, "test_half"]
STARTER = {"one.ipynb": text_of(RELEASED), "two.ipynb": text_of(OTHER)}
ASSIGNMENT = Assignment(
    "hw",
    "",
    {},
    {name: Question(name, name, 1) for name in ("why", "draw")},
    files=("table.csv",),
    modules=tuple(STARTER),
    imported=Origins(SuiteFormat.NBGRADER),
)


def as_files(files):
    texts = {n: each if isinstance(each, str) else text_of(each) for n, each in files.items()}
    return [SubmittedFile(name, text.encode()) for name, text in texts.items()]


def choose(files):
    return find_imported_work(as_files(files), ASSIGNMENT, STARTER)


def steps(cells):
    return [s.fixed or s.text for s in choose({"one.ipynb": cells}).work.steps["one.ipynb"]]


def answers(cells):
    return answers_in(ASSIGNMENT, as_files({"one.ipynb": cells}), "", starter=STARTER)


@st.composite
def accidents(draw):
    cells = []
    for at, each in enumerate(DONE):
        is_work = each["source"] != RELEASED[at]["source"]
        if not is_work and draw(st.integers(0, 4)) == 0:
            continue
        spare = [RELEASED[at]] if at in range(2, 6) and draw(st.booleans()) else []
        retyped = each | {"cell_type": "raw"} if at < 6 and draw(st.booleans()) else each
        cells += [*spare, retyped] if draw(st.booleans()) else [retyped, *spare]
    return stripped(cells) if draw(st.booleans()) else cells


@given(accidents())
def test_copied_deleted_and_retyped_cells_and_lost_metadata_cost_nothing(cells):
    assert steps(cells) == IN_ORDER
    assert [found.text for found in answers(cells)["why"]] == ["It undoes it."]


def test_an_edited_test_is_replaced_and_the_student_is_told():
    choice = choose({"one.ipynb": written(DONE, test_half="pass", setup="")})
    assert [s.fixed or s.text for s in choice.work.steps["one.ipynb"]] == IN_ORDER
    assert [note.partition(":")[0] for note in choice.work.notes] == [
        "one.ipynb, cell 1",
        "one.ipynb, cell 6",
    ]


def test_a_deleted_test_runs_after_the_cells_that_the_student_added():
    cells = [*DONE[:3], code("double = abs"), *DONE[4:]]
    assert steps(cells)[1:4] == [DOUBLE, "double = abs", "test_double"]


def test_a_moved_test_runs_where_it_now_is():
    cells = [*DONE[:3], *DONE[4:], DONE[3]]
    assert steps(cells) == ["setup", DOUBLE, HALF, "test_half", "test_double"]


def test_a_task_is_answered_below_it_with_its_pictures_and_no_html():
    png = base64.b64encode(b"\x89PNG").decode()
    data = {"image/png": png, "text/html": "<script>", "text/plain": "<Figure>"}
    outputs = [{"data": data}, {"text": ["\x1b[31mred\x1b[0m\n"]}, 7, {"data": {"image/png": "?"}}]
    at = position(DONE, "draw") + 1
    cells = [*DONE[:at], code("plot()", outputs=outputs), *DONE[at:], code("scratch")]
    ((drawn,),) = [found.cells for found in answers(cells)["draw"]]
    assert (drawn.source, drawn.printed) == ("plot()", "red")
    assert [picture.data for picture in drawn.pictures] == [b"\x89PNG"]
    assert answers(RELEASED) == {"why": [], "draw": []}


@pytest.mark.parametrize(
    ("files", "graded_as_one"),
    [
        ({"ada/Final (2).ipynb": stripped(DONE), "two.ipynb": OTHER}, "ada/Final (2).ipynb"),
        ({"one.ipynb": RELEASED, "one-Copy1.ipynb": DONE}, "one-Copy1.ipynb"),
        ({"one.ipynb": DONE, "one-Copy1.ipynb": DONE[:4]}, "one.ipynb"),
        ({"two.ipynb": DONE, "one.ipynb": OTHER}, "two.ipynb"),
    ],
)
def test_a_notebook_is_found_whatever_it_is_called(files, graded_as_one):
    work = choose(files).work
    assert work.path == graded_as_one
    assert HALF in work.main.text


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.ipynb": DONE, "b.ipynb": DONE[:4]}, "a.ipynb and b.ipynb differ"),
        ({"one.ipynb": DONE, "two.ipynb": '{"cells": ['}, "two.ipynb could not be graded"),
        ({"one.pdf": "%PDF"}, "No file holds the work of one.ipynb and two.ipynb"),
    ],
)
def test_doubtful_files_hold_the_grade(files, reason):
    assert reason in choose(files).held


def test_the_students_own_files_come_along_but_never_replace_the_courses():
    cells = [*DONE, code("import mine\nopen('table.csv'), open('notes.txt')")]
    own = {"mine.py": "import more", "more.py": "", "unused.txt": "", "notes.txt": "n"}
    work = choose({"one.ipynb": cells, "table.csv": "forged", **own}).work
    assert [helper.name for helper in work.helpers] == ["mine.py", "more.py"]
    assert work.data == {"notes.txt": b"n"}
    assert work.identity != replace(work, data={}).identity
