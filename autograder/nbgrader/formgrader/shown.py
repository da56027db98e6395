"""The cells in which formgrader shows what a student wrote.

formgrader renders Markdown and saved outputs as they are, in a page with staff's rights.
So all that a student wrote goes in as plain text or as a raster picture.
"""

import base64
import html
import textwrap
from functools import lru_cache
from typing import Any

from autograder.model.answer import Answer, AnswerCell
from autograder.model.judgement import ExerciseResult
from autograder.nbgrader.gradebook.cells import Cell, code_cell, markdown_cell
from autograder.records.record import Record

_MAX_SHOWN = 200_000  # characters in one cell


def status_cell(record: Record, graded: str) -> Cell:
    """Say which file was graded, if any, and whether the grade is held."""
    status = f"Graded from {graded}." if graded else "No automatic score."
    if record.grade.reason:
        status += f" Held: {record.grade.reason}"
    return markdown_cell(verbatim(f"{status} Do not run this copy: nothing confines it here."))


def answer_cells(answers: list[Answer], metadata: dict[str, Any]) -> list[Cell]:
    """Show a question's answers. The last cell has this metadata, and so the boxes for a mark."""
    cells, text = [], ""
    for answer in answers:
        for cell in answer.cells:
            if cell.is_code or cell.pictures:
                cells += [markdown_cell(text)] * bool(text) + [_with_outputs(cell)]
                text = ""
            else:
                text += verbatim(cell.source)
        text += verbatim(f"(from {answer.path})")
    return [*cells, markdown_cell(text or "*No answer was found.*", metadata)]


def _with_outputs(cell: AnswerCell) -> Cell:
    printed = {"output_type": "stream", "name": "stdout", "text": _shortened(cell.printed)}
    bundles = ({p.mime: base64.b64encode(p.data).decode()} for p in cell.pictures)
    pictures = [{"output_type": "display_data", "metadata": {}, "data": data} for data in bundles]
    return shown_code(cell.source) | {"outputs": [printed] * bool(cell.printed) + pictures}


def verdict_comment(result: ExerciseResult | None) -> str:
    """Say how an exercise went, as comments in a cell of code."""
    if result is None:
        return "# Not checked."
    failure, verdict = result.first_failure, result.verdict.replace("_", " ").capitalize()
    lines = [
        f"{verdict}: {result.score:g} of {result.max_score:g}",
        result.diagnosis.says if result.diagnosis else "",
        f"{failure.title} {failure.reason}" if failure else "",
        f"Graded with the reference {', '.join(result.relied_on)}." if result.relied_on else "",
    ]
    return "\n".join(map(_as_comment, filter(None, lines)))


@lru_cache(maxsize=1024)  # a class has the same few verdicts
def _as_comment(text: str) -> str:
    return textwrap.fill(text, 96, initial_indent="# ", subsequent_indent="# ")


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}\n[The rest is not shown.]"


def escaped(text: str) -> str:
    """Escape text onto one line, so that Markdown cannot resume."""
    return html.escape(text).replace("\r", "").replace("\n", "&#10;")


def verbatim(text: str) -> str:
    """Put text in a `pre`, which MathJax leaves alone. MathJax could make links of it."""
    style = "white-space: pre-wrap; word-break: normal; font-family: inherit; margin: 0.5em 0"
    return f'<pre style="{style}">{escaped(_shortened(text))}</pre>'


def shown_code(source: str, metadata: dict[str, Any] | None = None) -> Cell:
    """Make a cell that shows some code."""
    return code_cell(_shortened(source.strip()), metadata)
