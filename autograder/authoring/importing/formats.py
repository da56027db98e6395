"""Chooses the importer for a path, or for an assignment that has been imported."""

from pathlib import Path

from autograder.authoring.importing.importer import Importer
from autograder.authoring.importing.pytest_folder import PytestFolder
from autograder.base.errors import GraderError
from autograder.model.assignment import Assignment, SuiteFormat


def importer_for(path: Path) -> Importer:
    """Give the importer that knows the format of a file or folder."""
    has_notebook = path.suffix == ".ipynb" or any(path.glob("*.ipynb"))
    of_notebooks = [SuiteFormat.OTTER, SuiteFormat.NBGRADER] if has_notebook else []
    for importer in map(_importer, [*of_notebooks, SuiteFormat.PYTEST]):
        if importer.recognises(path):
            return importer
    raise GraderError(
        f"{path} cannot be imported. Name a folder of pytest or unittest files, "
        "an nbgrader source folder, or an Otter master notebook."
    )


def importer_of(assignment: Assignment) -> Importer:
    """Give the importer of an imported assignment."""
    assert assignment.imported
    return _importer(assignment.imported.format)


def _importer(kind: SuiteFormat) -> Importer:
    """Load only the importer that is needed, since Jupyter's libraries are slow to import."""
    if kind is SuiteFormat.OTTER:
        from autograder.authoring.importing.notebooks.otter_master import OtterMaster

        return OtterMaster()
    if kind is SuiteFormat.NBGRADER:
        from autograder.authoring.importing.notebooks.nbgrader_source import NbgraderSource

        return NbgraderSource()
    return PytestFolder()
