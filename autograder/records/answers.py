"""Reads the written answers out of a stored submission."""

from typing import TYPE_CHECKING

from autograder.records.formats import StoredSubmission

if TYPE_CHECKING:
    from autograder.records.record import Record


def answers_in(record: "Record", submission: StoredSubmission) -> dict[str, list[tuple[str, str]]]:
    """Give each question's answers, each after its file's path. The graded file's come first."""
    if not record.assignment.questions:
        return {}
    from autograder.intake.answers import written_answers
    from autograder.intake.gather import Gatherer

    files = Gatherer().unpack(record.store.submission(submission).files)
    stored = record.judgement_of(submission) if submission in record.submissions else None
    return written_answers(record.assignment, files, stored.work.main.name if stored else "")
