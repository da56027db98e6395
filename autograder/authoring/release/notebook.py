"""The student's notebook, made from the handout and the stub. It holds no solution."""

import ast
import html
import re
from collections import defaultdict
from itertools import pairwise

from markdown_it import MarkdownIt

from autograder.authoring.handout.page import embed_pictures
from autograder.authoring.handout.sections import Section, sections
from autograder.authoring.reference import stub_texts
from autograder.base.errors import GraderError
from autograder.base.wording import joined
from autograder.course.directory import AssignmentFiles
from autograder.intake.answers import question_label
from autograder.model.assignment import UNANSWERED, Assignment, Exercise, ExerciseKind, Question
from autograder.nbgrader.gradebook.cells import (
    SETUP,
    Cell,
    Notebook,
    cell_metadata,
    code_cell,
    items_of,
    markdown_cell,
)
from autograder.source.nodes import Definition, bound_by, left_blank

_HOW_TO_WORK = """\
> **In this notebook**, write each answer in its cell, in place of `{name}.py`. Run that cell, then
> the `check(...)` below it; `check()` checks them all. Save, and hand in this file.
>
> **In Colab**, the first code cell asks you to upload `{name}.zip`.
> To hand in, choose File > Download > Download .ipynb."""

# What is under `__main__` runs in the student's kernel, and not when the notebook is graded.
_SETUP = """\
# Run this first. It finds the checks and the data.
if __name__ == "__main__":
    import glob, os, sys, zipfile

    if "google.colab" in sys.modules and not os.path.exists("check.py"):
        if not glob.glob("{name}*.zip"):
            from google.colab import files

            files.upload()  # choose {name}.zip
        for upload in glob.glob("{name}*.zip"):
            zipfile.ZipFile(upload).extractall("assignment")
        for found in glob.glob("assignment/**/test_public.py", recursive=True)[:1]:
            os.chdir(os.path.dirname(found))
            sys.path.insert(0, os.getcwd())
    if not os.path.exists("check.py"):
        raise FileNotFoundError("This notebook needs the other files of {name}.zip beside it.")

    from check import check"""

_EXPERIMENT = """\
# The experiment, on the functions that you have defined above.
if __name__ == "__main__":
    %matplotlib inline
    import __main__, importlib, explore

    for figure in importlib.reload(explore).main(__main__):
        display(figure)"""

_COMPANION = """\
# {title}

Write your answers in {links}. The handout is [README.md](README.md).

Leave this notebook beside them when you submit: nbgrader returns your feedback by its name.
The cell below runs the public checks, as nbgrader's Validate button does."""

_RUN_CHECKS = """\
if __name__ == "__main__":
    import subprocess, sys

    checked = subprocess.run([sys.executable, "-X", "utf8", "check.py"], capture_output=True)
    stream = sys.stderr if checked.returncode else sys.stdout
    print((checked.stdout + checked.stderr).decode(), file=stream)"""

_ABOVE = "# This is made in the same cell as an earlier answer."

_CODE_OR_PICTURE = re.compile(
    r"(?P<ticks>`++)(?s:.*?)(?P=ticks)"
    r"|!\[(?P<alt>(?:[^\[\]]|\[[^\[\]]*\])*)\]\(<?(?P<source>[^)>]+?)>?(?:\s+\"[^\"]*\")?\)"
)


def student_notebook(files: AssignmentFiles, assignment: Assignment) -> Notebook:
    """Make the notebook in which a student reads the handout, writes answers and checks them."""
    name, items = assignment.name, items_of(assignment)
    if assignment.modules:
        raise GraderError(
            f"A notebook cannot hold {name}, whose work is {joined(assignment.modules)}. "
            "Release it without --notebook."
        )
    answers, given = _cut_stub(stub_texts(files, assignment)[f"{name}.py"], assignment)
    cells = []
    for section in sections(files, assignment):
        cells += [markdown_cell(_with_pictures(text, files)) for text in _prose(section)]
        if isinstance(section.item, Exercise):
            item = items[section.item.name]
            cells.append(code_cell(answers.get(item.name, _ABOVE), item.answer_metadata()))
            cells += _given(given[item.name])
            cells.append(code_cell(f'check("{item.name}")', item.check_metadata()))
        elif isinstance(section.item, Question):
            cells.append(markdown_cell(UNANSWERED, items[section.item.name].answer_metadata()))
    opening = [markdown_cell(_HOW_TO_WORK.format(name=name))]
    opening += [code_cell(_SETUP.format(name=name), cell_metadata(SETUP)), *_given(given[""])]
    below_title = int(cells[0]["source"].startswith("#"))
    cells[below_title:below_title] = opening
    if "explore.py" in assignment.files:
        cells.append(code_cell(_EXPERIMENT, cell_metadata("gradekit-experiment")))
    return notebook_of(cells)


def companion_notebook(assignment: Assignment) -> Notebook:
    """Make the notebook that goes with a module, as the exchange returns feedback only to one."""
    links = joined(f"[{path}]({path})" for path in assignment.handed_in)
    text = _COMPANION.format(links=links, title=assignment.title)
    return notebook_of(
        [markdown_cell(text), code_cell(_RUN_CHECKS, cell_metadata(SETUP, points=0))]
    )


def _prose(section: Section) -> list[str]:
    """Cut a section into Markdown cells: one for each heading, and one for its generated block."""
    lines, item, block = section.text.split("\n"), section.item, section.block
    tokens = MarkdownIt().parse(section.text)
    headings = [t.map[0] for t in tokens if t.type == "heading_open" and t.map and not t.level]
    texts = ["\n".join(lines[start:end]) for start, end in pairwise([0, *headings, len(lines)])]
    if isinstance(item, Question):
        worth = f"points: {item.points:g}, marked by staff" if item.points else "not scored"
        block = f"{question_label(item.name)} ({worth}). {item.prompt.strip()}"
    return [text.strip("\n") for text in [*texts, block] if text.strip()]


def _with_pictures(markdown: str, files: AssignmentFiles) -> str:
    """Embed the pictures in the Markdown, since Colab shows neither files nor attachments."""

    def as_tag(found: re.Match[str]) -> str:
        if found["ticks"]:
            return found[0]
        alt = html.escape(" ".join(found["alt"].split()))
        return f'<img src="{html.escape(found["source"])}" alt="{alt}">'

    return embed_pictures(_CODE_OR_PICTURE.sub(as_tag, markdown), files)


def _cut_stub(stub: str, assignment: Assignment) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Cut the stub into each exercise's code, and the given code by the exercise it must follow.

    Given code that follows no exercise is under the empty name.
    """
    lines, body = stub.split("\n"), ast.parse(stub).body
    answers: dict[str, str] = {}
    given: dict[str, list[str]] = defaultdict(list)
    later: set[str] = set()
    start, previous, variables = 0, "", assignment.of_kind(ExerciseKind.VARIABLE)
    for node in body:
        text, start = "\n".join(lines[start : node.end_lineno]), node.end_lineno or start
        names = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        if isinstance(node, Definition) and node.name in assignment.exercises:
            answers[node.name], previous = text.strip("\n"), node.name
        elif isinstance(node, ast.Pass) and previous in variables:
            answers[previous] += f"\n{text}"
        elif unseen := [n for n in variables if n in bound_by(node) and n not in answers]:
            answers[unseen[0]], previous = text.strip("\n"), unseen[0]
        elif left_blank(node) in answers:
            answers[left_blank(node)] += f"\n{text}"
        elif isinstance(node, ast.Assign) and names <= assignment.questions.keys():
            continue  # a module's place for a written answer
        elif not (isinstance(node, ast.If) and "__name__" in names):
            # Given code may also build on an exercise through other given code.
            follows = names & (assignment.exercises.keys() | later)
            later |= bound_by(node) if follows else set()
            given[previous if follows else ""].append(text)
    return answers, given


def _given(texts: list[str]) -> list[Cell]:
    return [code_cell("\n".join(texts).strip("\n"))] if texts else []


def notebook_of(cells: list[Cell]) -> Notebook:
    """Make a notebook of these cells, with fixed ids where nbformat would draw random ones."""
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {
        "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, 1)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}, "gradekit": {}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
