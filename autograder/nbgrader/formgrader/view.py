"""The notebook that formgrader shows: a student's code and answers, with a box for each mark.

formgrader renders Markdown and saved outputs as they are, in a page with staff's rights.
So this is built afresh, and all that a student wrote goes in as plain text.
"""

import html
import textwrap
from contextlib import suppress
from functools import lru_cache
from typing import Any

from autograder.intake.entries import Unreadable
from autograder.intake.gather import Gatherer
from autograder.intake.kinds import SOURCES, kind_of, plain_name, released_names
from autograder.intake.text import read_text
from autograder.model.assignment import Assignment
from autograder.model.judgement import ExerciseResult
from autograder.model.submission import SubmittedFile
from autograder.model.work import Work
from autograder.nbgrader.formgrader.definitions import divide
from autograder.nbgrader.gradebook.cells import Cell, code_cell, items_of, markdown_cell
from autograder.records.answers import answers_of
from autograder.records.formats import StoredSubmission
from autograder.records.record import Record

_MAX_SHOWN = 200_000  # characters in one cell


def cells_for(record: Record, submission: StoredSubmission) -> list[Cell]:
    """Build the notebook's cells for the submission that counts."""
    assignment, stored, items = record.assignment, record.attempt, items_of(record.assignment)
    # Reading what was handed in is the slow part, and most often the stored work has it all.
    files = [] if stored else Gatherer().unpack(record.store.submission(submission).files)
    results = {result.name: result for result in stored.judgement.exercises} if stored else {}
    work = stored.work if stored else _all_code(files, assignment)
    status = f"Graded from {stored.work.main.name}." if stored else "No automatic score."
    if record.grade.reason:
        status += f" Held: {record.grade.reason}"
    cells = [markdown_cell(_verbatim(f"{status} Do not run this copy: nothing confines it here."))]
    definitions, rest = divide(work, assignment.exercises) if work else ({}, [])
    for name, exercise in assignment.exercises.items():
        code = definitions.get(name, f"# No definition of {name} was found.")
        cells += [
            markdown_cell(f"<h3>{_text(exercise.title)}</h3>"),
            _code(code, items[name].answer_metadata()),
            _code(_verdict(results.get(name)), items[name].check_metadata()),
        ]
    answers = answers_of(record, submission)
    for name, question in assignment.questions.items():
        shown = [_verbatim(f"{a.text}\n\n(from {a.path})") for a in answers[name]]
        answer = "".join(shown) or "*No answer was found.*"
        cells.append(markdown_cell(f"<h3>Question</h3>\n\n{question.prompt}"))
        cells.append(markdown_cell(answer, items[name].answer_metadata()))
    return [*cells, markdown_cell("<h3>The rest of the code</h3>"), *map(_code, rest)]


def _all_code(files: list[SubmittedFile], assignment: Assignment) -> Work | None:
    """Gather every readable source file, for a submission from which no work was judged."""
    sources, released = [], released_names(assignment)
    for file in files:
        if kind_of(file.path) in SOURCES and plain_name(file.path) not in released:
            with suppress(Unreadable):
                sources.append(read_text(file, assignment.name))
    return Work(sources[-1], tuple(sources[:-1])) if sources else None


def _verdict(result: ExerciseResult | None) -> str:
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


def _text(text: str) -> str:
    """Escape text onto one line, so that Markdown cannot resume."""
    return html.escape(text).replace("\r", "").replace("\n", "&#10;")


def _verbatim(text: str) -> str:
    """Put text in a `pre`, which MathJax leaves alone. MathJax could make links of it."""
    style = "white-space: pre-wrap; word-break: normal; font-family: inherit; margin: 0.5em 0"
    return f'<pre style="{style}">{_text(_shortened(text))}</pre>'


def _code(source: str, metadata: dict[str, Any] | None = None) -> Cell:
    return code_cell(_shortened(source.strip()), metadata)
