"""The notebook that formgrader shows: a student's code and answers, with a box for each mark."""

from contextlib import suppress

from autograder.intake.entries import Unreadable
from autograder.intake.gather import Gatherer
from autograder.intake.kinds import SOURCES, kind_of, plain_name, released_names
from autograder.intake.text import read_text
from autograder.model.assignment import Assignment
from autograder.model.submission import SubmittedFile
from autograder.model.work import Work
from autograder.nbgrader.formgrader.definitions import divide
from autograder.nbgrader.formgrader.shown import (
    answer_cells,
    escaped,
    shown_code,
    status_cell,
    verdict_comment,
)
from autograder.nbgrader.gradebook.cells import Cell, items_of, markdown_cell
from autograder.records.answers import answers_of
from autograder.records.formats import StoredSubmission
from autograder.records.record import Record


def cells_for(record: Record, submission: StoredSubmission) -> list[Cell]:
    """Build the notebook's cells for the submission that counts."""
    assignment, stored, items = record.assignment, record.attempt, items_of(record.assignment)
    # Reading what was handed in is the slow part, and most often the stored work has it all.
    files = [] if stored else Gatherer().unpack(record.store.submission(submission).files)
    results = {result.name: result for result in stored.judgement.exercises} if stored else {}
    work = stored.work if stored else _all_code(files, assignment)
    cells = [status_cell(record, stored.work.main.name if stored else "")]
    definitions, rest = divide(work, assignment.exercises) if work else ({}, [])
    for name, exercise in assignment.exercises.items():
        code = definitions.get(name, f"# No definition of {name} was found.")
        cells += [
            markdown_cell(f"<h3>{escaped(exercise.title)}</h3>"),
            shown_code(code, items[name].answer_metadata()),
            shown_code(verdict_comment(results.get(name)), items[name].check_metadata()),
        ]
    answers = answers_of(record, submission)
    for name, question in assignment.questions.items():
        cells.append(markdown_cell(f"<h3>Question</h3>\n\n{question.prompt}"))
        cells += answer_cells(answers[name], items[name].answer_metadata())
    return [*cells, markdown_cell("<h3>The rest of the code</h3>"), *map(shown_code, rest)]


def _all_code(files: list[SubmittedFile], assignment: Assignment) -> Work | None:
    """Gather every readable source file, for a submission from which no work was judged."""
    sources, released = [], released_names(assignment)
    for file in files:
        if kind_of(file.path) in SOURCES and plain_name(file.path) not in released:
            with suppress(Unreadable):
                sources.append(read_text(file, assignment.name))
    return Work(sources[-1], tuple(sources[:-1])) if sources else None
