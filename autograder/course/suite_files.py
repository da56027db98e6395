"""Lists the files of an assignment that judging may read."""

import os
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.course.directory import Course
from autograder.model.assignment import Assignment

_HANDOUT_SUFFIXES = {".md", ".html", ".pdf", ".png", ".svg", ".jpg", ".jpeg", ".gif", ".ipynb"}


def starter_files(course: Course, assignment: Assignment) -> dict[str, str]:
    """Read the text that students start from, by the path of each file that they hand in."""
    folder = course.files(assignment.name).public
    for name in assignment.handed_in:
        if not (folder / name).is_file():
            fix = f"Make it with `grader build {assignment.name}`."
            raise GraderError(f"{folder / name} is missing. {fix}")
    return {name: read_text(folder / name) for name in assignment.handed_in}


def suite_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """Read every file that judging may read, apart from the manifest, by its path in the course."""
    files = course.files(assignment.name)
    listed = {files.public / name for name in assignment.files}
    public = {path for path in _walk(files.public) if path.suffix.lower() not in _HANDOUT_SUFFIXES}
    unused = {files.manifest, files.alternatives, files.waivers, files.public / "explore.py"}
    if assignment.imported:
        listed |= {files.public / name for name in assignment.handed_in}
    paths = (public | listed | private_files(course, assignment)) - unused
    return {path.relative_to(course.root).as_posix(): path.read_bytes() for path in sorted(paths)}


def private_files(course: Course, assignment: Assignment) -> set[Path]:
    """List the files in an assignment's private folder, without those of editors and tools."""
    folder, origins = course.files(assignment.name).private, assignment.imported
    # An imported solution may be in a folder such as `.meta`.
    named = [*origins.solution.values(), *origins.stub.values()] if origins else []
    return {*_walk(folder), *(folder / name for name in named)}


def _walk(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        found += [Path(parent, name) for name in names if name[0] != "." and name[-1] != "~"]
    return [path for path in found if path.is_file()]
