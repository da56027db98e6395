"""An instructor's notebook, taken apart into what students get and what judges them."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from autograder.base.errors import GraderError
from autograder.intake.entries import Unreadable
from autograder.intake.text import notebook_cells
from autograder.model.assignment import Question
from autograder.model.notebook_plan import FixedCell
from autograder.source.magics import plain_python

Notebook = Any  # nbformat's NotebookNode, which has no types

_LONGEST_TITLE, _LONGEST_PROMPT = 100, 2000
_DECORATION = re.compile(r"(?m)^\s*(?:-{3,}\s*$|#+ +)|<!--.*?-->|\*\*")
_COMMENT = re.compile(r"\s*#+ *(?!BEGIN|END|AUTOTEST|HASHED)([^\W\d].*)")


@dataclass(frozen=True)
class PreparedNotebook:
    """One notebook of an assignment. Both versions mark their cells in nbgrader's way."""

    solution: Notebook  # as a student with full marks would hand it in
    released: Notebook
    cells: dict[str, FixedCell]  # by grade_id
    questions: list[Question] = field(default_factory=list)
    before_each_cell: str = ""


def read_notebook(path: Path) -> Notebook:
    """Read one of the course's notebooks, or raise an error that says what is wrong with it."""
    try:
        data = path.read_bytes()
        notebook_cells(data)
        notebook = nbformat.reader.reads(data.decode("utf-8-sig"))
    except FileNotFoundError:
        raise GraderError(f"{path} is missing. Restore it, or take it out of `solution`.") from None
    except (Unreadable, ValueError, nbformat.ValidationError) as why:
        raise GraderError(f"{path} cannot be read: {why}. Save it again from Jupyter.") from None
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if not language.lower().startswith("python"):
        raise GraderError(f"{path} is a notebook in {language}. Only Python can be imported.")
    for cell in notebook.cells:
        cell.source = re.sub(r"\r\n?", "\n", cell.source)
    return notebook


def notebook_text(notebook: Notebook) -> str:
    """Give a notebook's file, which is the same each time."""
    return str(nbformat.v4.writes(notebook)) + "\n"


def grading_of(cell: Notebook) -> dict[str, Any]:
    """Give nbgrader's metadata of a cell."""
    return dict(cell.metadata.get("nbgrader", {}))


def statements_of(code: str) -> list[ast.stmt]:
    """Parse a cell. One that is not valid Python has no statements."""
    try:
        return ast.parse(plain_python(code)).body
    except (SyntaxError, ValueError):
        return []


def title_of(public_source: str) -> str:
    """Give the first line of a test's docstring or opening comment, if it has one."""
    comment = _COMMENT.match(public_source)
    match statements_of(public_source):
        case [ast.Expr(ast.Constant(str(text))), *_] if text.strip():
            return text.strip().split("\n")[0].strip()[:_LONGEST_TITLE]
    return comment[1].strip()[:_LONGEST_TITLE] if comment else ""


def prompt_of(markdown: str) -> str:
    """Give a question's text without its rules, its comments and its marks for headings."""
    return _DECORATION.sub("", markdown).strip()[:_LONGEST_PROMPT]
