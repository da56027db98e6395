"""Passes a notebook through nbgrader's release step, which locks, stamps and validates it."""

import json
import tempfile
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.directory import Course
from autograder.nbgrader.gradebook.cells import Notebook


def released_notebook(course: Course, name: str, notebook: Notebook) -> bytes:
    """Write the notebook in `source/`, and give what nbgrader's release step makes of it."""
    from nbgrader import preprocessors
    from nbgrader.converters import GenerateAssignment
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.utils import capture_log

    class Generate(GenerateAssignment):
        """A class of our own, since the course hands nbgrader's back to us."""

    _write_source(course.root / "source" / name / f"{name}.ipynb", notebook)
    # Into a folder apart, since a failure there deletes the earlier release.
    with tempfile.TemporaryDirectory() as scratch:
        folders = CourseDirectory(
            root=str(course.root), assignment_id=name, notebook_id=name, release_directory=scratch
        )
        step = Generate(coursedir=folders, no_database=True)
        # There are no solutions or hidden tests to clear, and `publish` keeps the gradebook.
        step.preprocessors = [
            preprocessors.LockCells,
            preprocessors.ComputeChecksums,
            preprocessors.CheckCellMetadata,
        ]
        report = capture_log(step)
        if not report["success"]:
            raise GraderError(f"nbgrader could not release {name}.ipynb.\n{report['log']}")
        return Path(scratch, name, f"{name}.ipynb").read_text(encoding="utf-8").encode()


def _write_source(path: Path, notebook: Notebook) -> None:
    if path.exists() and b'"gradekit"' not in path.read_bytes():
        raise GraderError(
            f"{path} was not made by gradekit, which would replace it. Move it somewhere else."
        )
    write_atomically(path, json.dumps(notebook, indent=1))
