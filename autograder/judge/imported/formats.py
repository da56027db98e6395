"""Chooses the code that runs an imported assignment's tests."""

from autograder.judge.imported.suite import ImportedSuite, SuitePlace


def open_suite(place: SuitePlace) -> ImportedSuite:
    """Get ready to judge work by the tests at `place`."""
    if place.assignment.is_in_notebooks:
        from autograder.judge.imported.notebooks.suite import NotebookSuite

        return NotebookSuite(place)
    from autograder.judge.imported.pytest_suite import PytestSuite

    return PytestSuite(place)
