"""Chooses the importer for a path, or for an assignment that has been imported."""

from pathlib import Path

from autograder.authoring.importing.importer import Importer
from autograder.authoring.importing.notebooks.nbgrader_source import NbgraderSource
from autograder.authoring.importing.notebooks.otter_master import OtterMaster
from autograder.authoring.importing.pytest_folder import PytestFolder
from autograder.base.errors import GraderError
from autograder.model.assignment import Assignment, SuiteFormat

# The first that recognises a path takes it.
_IMPORTERS: dict[SuiteFormat, Importer] = {
    SuiteFormat.OTTER: OtterMaster(),
    SuiteFormat.NBGRADER: NbgraderSource(),
    SuiteFormat.PYTEST: PytestFolder(),
}


def importer_for(path: Path) -> Importer:
    """Give the importer that knows the format of a file or folder."""
    for importer in _IMPORTERS.values():
        if importer.recognises(path):
            return importer
    raise GraderError(
        f"{path} cannot be imported. Name a folder of pytest or unittest files, "
        "an nbgrader source folder, or an Otter master notebook."
    )


def importer_of(assignment: Assignment) -> Importer:
    """Give the importer of an imported assignment."""
    assert assignment.imported
    return _IMPORTERS[assignment.imported.format]
