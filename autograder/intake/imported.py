"""Finds the work in a submission to an imported assignment."""

from collections.abc import Mapping

from autograder.intake.choice import Choice
from autograder.intake.module_files import find_modules, work_of
from autograder.intake.notebooks.work import find_notebook_work
from autograder.model.assignment import Assignment
from autograder.model.submission import SubmittedFile
from autograder.model.work import Work


def find_imported_work(
    files: list[SubmittedFile], assignment: Assignment, starter: Mapping[str, str]
) -> Choice:
    """Find the work among a submission's unpacked files, in the way that its format needs."""
    if assignment.is_in_notebooks:
        return find_notebook_work(files, assignment, starter)
    return find_modules(files, assignment, starter)


def work_in_texts(
    assignment: Assignment, texts: Mapping[str, str], starter: Mapping[str, str]
) -> Work:
    """Make the work that has these texts, by the paths of the files that students hand in."""
    if not assignment.is_in_notebooks:
        return work_of(texts)
    files = [SubmittedFile(path, text.encode()) for path, text in texts.items()]
    work = find_notebook_work(files, assignment, starter).work
    assert work
    return work
