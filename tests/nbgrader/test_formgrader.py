import json
import zipfile

import pytest

from autograder.intake.answers import answers_in, question_label
from autograder.model.assignment import Assignment, Question
from autograder.model.submission import SubmittedFile
from autograder.model.work import SourceFile, Work
from autograder.nbgrader.formgrader.definitions import divide
from tests.nbgrader.nbgrader_site import HALF, MEAN, RIGHT, site_fixture  # noqa: F401

HOSTILE = '</pre><img src=x onerror="alert(1)">\n\n[link](javascript:alert(1))\n```\n<script>'


def view(site, student):
    from nbgrader.nbgraderformat import read

    with (site.root / "autograded" / student / "stats/stats.ipynb").open(encoding="utf-8") as file:
        return read(file, 4)


def by_id(notebook):
    cells = (cell for cell in notebook.cells if "nbgrader" in cell.metadata)
    return {cell.metadata.nbgrader.grade_id: cell.source for cell in cells}


def test_formgrader_lists_the_class_and_shows_code_beside_each_score(site):
    from nbgrader.apps import NbGraderAPI
    from traitlets.config import Config

    helper = "def square(x):\n    return x * x\n"
    site.grade(ada="def mean(x):\n    return 0\n" + helper + HALF, bo={"essay.pdf": "%PDF"})
    notebook = view(site, "ada")
    assert by_id(notebook)["mean-answer"] == MEAN.strip()
    assert by_id(notebook)["variance"].startswith("# Wrong: 0 of 6")
    assert helper.strip() in notebook.cells[-1].source
    assert "essay.pdf" in view(site, "bo").cells[0].source
    folders = {"CourseDirectory": {"root": str(site.root)}, "Exchange": {"root": str(site.folder)}}
    api = NbGraderAPI(config=Config(folders))
    assert [(a["name"], a["num_submissions"]) for a in api.get_assignments()] == [("stats", 2)]
    listed = [(s["student"], s["score"], s["autograded"]) for s in api.get_submissions("stats")]
    assert listed == [("ada", 4, True), ("bo", 0, True)]


STUB = "def mean(x):\n    raise NotImplementedError\n"
BROKEN = "def mean(x):\n    y = x\n    return y +* 2\n"
WRAPPED = f"@cache\n{MEAN}"
ALIAS = "mean = lambda x: 1\n"


def test_a_leftover_cell_is_not_shown_above_passed(site):
    def notebook(*sources):
        cells = [{"cell_type": "code", "metadata": {}, "source": source} for source in sources]
        return {"stats.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})}

    scores = site.grade(ada=notebook(RIGHT, STUB), bo=notebook(RIGHT, BROKEN))
    assert scores == {"ada": 10, "bo": 10}
    for student, leftover in {"ada": STUB, "bo": BROKEN}.items():
        shown = view(site, student)
        assert by_id(shown)["mean-answer"] == MEAN.strip()
        assert by_id(shown)["mean"].startswith("# Passed")
        assert leftover.strip() in shown.cells[-1].source


@pytest.mark.parametrize(
    ("before", "graded", "after"),
    [
        ("", MEAN, STUB),
        (STUB, WRAPPED, "print(mean([1]))\n"),
        ("import math\n", STUB, ""),
        ("def mean(x):\n    return 0\n", MEAN, "mean = mean([1])\n"),
        (MEAN, BROKEN, "x = 1\n"),
        ("def other(:\n    pass\n", BROKEN, "def more(:\n    pass\n"),
        ("", "def mean(x):\n", "x = 1\n"),
        ("x = 1\n", "def mean(x):\n    return (x\n\n", ""),
        (MEAN, ALIAS, ""),
        ("", ALIAS, STUB),
        ("", MEAN, f'text = """\n{BROKEN}"""\n'),
    ],
)
def test_the_graded_definition_is_shown_and_no_other_code_is_lost(before, graded, after):
    definitions, rest = divide(Work.of("stats", before + graded + after), ["mean"])
    assert definitions["mean"].strip() == graded.strip()
    assert "".join(rest).removeprefix("# stats.py").strip() == (before + after).strip()


def test_an_imported_exercise_is_shown_from_its_own_file():
    main = SourceFile("stats.py", "stats", f"from helpers import mean\n{STUB}")
    work = Work(main, (SourceFile("helpers.py", "helpers", MEAN),))
    assert divide(work, ["mean"]) == ({"mean": MEAN}, [f"# stats.py\n{main.text}"])


def test_work_that_is_set_aside_leaves_formgrader(site):
    site.grade(ada=HALF)
    site.grader("collect", "stats", "--undo")
    assert not [*site.root.glob("autograded/*/*/*"), *site.root.glob("submitted/*/*")]
    with site.gradebook() as book:
        assert book.find_submission("stats", "ada").score == 0


def test_a_new_answer_shows_though_the_score_is_the_same(site):
    site.ask()
    for answer in ("First thoughts", "Second thoughts"):
        (site.folder / "download/ada").mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(site.folder / "download/ada/work.zip", "w") as archive:
            archive.writestr("stats.py", f'{RIGHT}why = "{answer}"\n')
        site.grade(ada={})
        assert answer in by_id(view(site, "ada"))["why"]


def test_what_a_student_wrote_stays_text(site):
    from bs4 import BeautifulSoup
    from nbconvert.filters import markdown2html

    site.ask()
    site.grade(ada={"<b>[a](b).py": f'{RIGHT}why = r"""{HOSTILE}"""\n'})
    markdown = [cell.source for cell in view(site, "ada").cells if cell.cell_type == "markdown"]
    page = BeautifulSoup("".join(map(markdown2html, markdown)), "html.parser")
    assert {tag.name for tag in page.find_all()} == {"pre", "h3", "p"}
    assert HOSTILE in page.get_text()


def cell(source, grade_id=None):
    metadata = {"nbgrader": {"grade_id": grade_id}} if grade_id else {}
    return {"cell_type": "markdown", "source": source, "metadata": metadata}


PROMPT = cell(f"{question_label('why')} Why square?")


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ('why = r"""\nYOUR ANSWER HERE\n"""\n', []),
        ('def broken(:\nwhy = r"""\nYOUR ANSWER HERE\n$\\nu$, "so"\n"""\n', ['$\\nu$, "so"']),
        ("why: str = 'Signs cancel.'\nwhy_not = 'no'\n", ["Signs cancel."]),
        ('why = (\n    "Signs "\n    "cancel."\n)\nother = "no"\n', ["Signs cancel."]),
        ('why = """Never closed\n', ["Never closed"]),
        ([PROMPT, cell("YOUR ANSWER HERE", "why"), cell("## Next")], []),
        ([cell(["Signs\n", "cancel."], "why"), cell("No", "other")], ["Signs\ncancel."]),
        ([PROMPT, cell("No ids."), cell("Added."), cell("## Next")], ["No ids.\n\nAdded."]),
        ([PROMPT, cell("# My answer\nNo ids.")], ["# My answer\nNo ids."]),
        ([7, {"metadata": {"nbgrader": {"grade_id": []}}}, cell("\ud800", "why")], ["\ufffd"]),
    ],
)
def test_written_answers_are_found(work, expected):
    assignment = Assignment("stats", "", {}, {"why": Question("why", "Why square?")})
    is_module = isinstance(work, str)
    text = work if is_module else json.dumps({"cells": work})
    files = [SubmittedFile("stats.py" if is_module else "stats.ipynb", text.encode())]
    assert [answer.text for answer in answers_in(assignment, files, "")["why"]] == expected
