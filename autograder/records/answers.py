"""Reads the written answers out of a stored submission."""

from typing import TYPE_CHECKING

from autograder.model.answer import Answer
from autograder.records.formats import StoredSubmission

if TYPE_CHECKING:
    from autograder.records.record import Record


def answers_of(
    record: "Record", submission: StoredSubmission, *, as_saved: bool = False
) -> dict[str, list[Answer]]:
    """Give each question's answers. The graded file's come first.

    Cells that the student did not run have the outputs that grading gave them, unless `as_saved`.
    """
    if not record.assignment.questions:
        return {}
    from autograder.intake.answers import answers_in
    from autograder.intake.gather import Gatherer

    files = Gatherer().unpack(record.store.submission(submission).files)
    stored = record.judgement_of(submission) if submission in record.submissions else None
    return answers_in(
        record.assignment,
        files,
        stored.work.main.name if stored else "",
        starter=record.starter() if record.assignment.is_in_notebooks else None,
        outputs=stored.judgement.outputs if stored and not as_saved else None,
    )
