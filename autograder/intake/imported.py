"""Finds the work in a submission to an imported assignment."""

from collections.abc import Mapping

from autograder.intake.choice import Choice
from autograder.intake.module_files import find_modules
from autograder.intake.notebooks.work import find_notebook_work
from autograder.model.assignment import Assignment
from autograder.model.submission import SubmittedFile


def find_imported_work(
    files: list[SubmittedFile], assignment: Assignment, starter: Mapping[str, str]
) -> Choice:
    """Find the work among a submission's unpacked files, in the way that its format needs."""
    if assignment.is_in_notebooks:
        return find_notebook_work(files, assignment, starter)
    return find_modules(files, assignment, starter)
