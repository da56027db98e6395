"""Builds what students get, from a list of what is public."""

from dataclasses import replace
from pathlib import Path
from string import Template

from packaging.requirements import Requirement

from autograder.authoring.build import build_and_try
from autograder.authoring.handout.page import handout_html
from autograder.authoring.importing.building import released_paths
from autograder.authoring.release import bundling, pins
from autograder.authoring.release.folder import added_files, write_folder
from autograder.authoring.release.leaks import find_leaks
from autograder.authoring.release.notebook import companion_notebook, student_notebook
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.directory import Course
from autograder.course.listing import read_listing
from autograder.course.suite_files import starter_files
from autograder.judge.explain.diagnosis import KnownMistake, is_telling
from autograder.judge.portability.runtime import Runtime
from autograder.judge.rules import permitting_given_code
from autograder.judge.solution import read_solution
from autograder.model.assignment import Assignment, Origins
from autograder.model.patterns import matches
from autograder.nbgrader.release_step import released_notebook
from autograder.student.folder import FACTS, Folder

_TEMPLATES = Path(__file__).with_name("release_files")
_STUDENT = (
    "autograder.student.cell_checker",
    "autograder.student.command",
    "autograder.student.kernel",
    "autograder.student.plain_pytest",
)
_STUDENT_NEEDS = ("numpy", "pytest")


def release(course: Course, name: str, *, notebook: bool = False, companion: bool = False) -> Path:
    """Write `release/NAME/` and `release/NAME.zip`, and give the folder.

    The exchange needs a notebook in every release: a `companion` one, if not the real one.
    """
    barred = course.assignment(name).barred(course.settings.barred_imports)
    requirements = pins.requirements_of(course.assignment(name), _STUDENT_NEEDS, barred)
    known = build_and_try(course, name, derived=True)
    contents = _public_files(course, name, known, requirements)
    assignment, files = course.assignment(name), course.files(name)
    has_notebook = any(path.endswith(".ipynb") for path in assignment.handed_in)
    if notebook and assignment.imported and not has_notebook:
        raise GraderError(f"{name} was imported as Python files. Release it without --notebook.")
    if (notebook or companion) and not has_notebook:
        source = student_notebook(files, assignment) if notebook else companion_notebook(assignment)
        contents[f"{name}.ipynb"] = released_notebook(course, name, source)
    folder = course.root / "release" / name
    # The exchange hands out the whole folder, with what staff have added.
    handed_out = added_files(folder) | contents if companion else contents
    if leaks := find_leaks(course, name, handed_out):
        raise GraderError("\n".join(["Nothing was released.", *map(str, leaks)]))
    contents |= bundling.modules_imported_by(_STUDENT)

    write_folder(folder, contents)
    zipped = bundling.zipped({f"{name}/{path}": data for path, data in contents.items()})
    write_atomically(folder.with_suffix(".zip"), zipped)
    return folder


def _public_files(
    course: Course, name: str, known: list[KnownMistake], requirements: list[Requirement]
) -> dict[str, bytes]:
    assignment, files = course.assignment(name), course.files(name)
    telling = [mistake for mistake in known if is_telling(mistake.behaviour)]
    starter, barred = (
        starter_files(course, assignment),
        assignment.barred(course.settings.barred_imports),
    )
    grader = Runtime.here(requirement.name for requirement in requirements)
    check = Template(_template("check.py")).substitute(
        metadata=pins.script_metadata(requirements), preload=repr(assignment.preload)
    )
    if not assignment.imported:
        solution = read_solution(files.private, assignment)
        assignment = permitting_given_code(assignment, solution, starter)
    folder = Folder(files.public, _for_students(assignment), starter, telling, barred, grader)
    generated = {
        "check.py": check,
        "requirements.txt": pins.requirements_txt(requirements),
        FACTS: folder.facts_json(),
    }
    if assignment.imported:
        copied = released_paths(assignment, read_listing(files.public))
        if "check.py" in copied:
            raise GraderError(f"{files.private / 'check.py'} has the name of ours. Rename it.")
    else:
        generated |= {"README.html": handout_html(files), "conftest.py": _template("conftest.py")}
        copied = [
            files.handout.name,
            files.public_suite.name,
            *assignment.handed_in,
            *assignment.files,
        ]
    contents = {path: (files.public / path).read_bytes() for path in copied}
    return contents | {path: text.encode() for path, text in generated.items()}


def _for_students(assignment: Assignment) -> Assignment:
    """Leave out what an imported assignment says of its hidden tests and its solution."""
    if not assignment.imported:
        return assignment
    exercises = {}
    for name, exercise in assignment.exercises.items():
        if tests := tuple(test for test in exercise.tests if test.public):
            exercises[name] = replace(exercise, tests=tests, points=sum(t.points for t in tests))
    beside = (t.id for e in exercises.values() for t in e.tests if matches(t.id, assignment.beside))
    origins = Origins(assignment.imported.format)
    return replace(assignment, exercises=exercises, beside=tuple(beside), imported=origins)


def _template(name: str) -> str:
    return (_TEMPLATES / f"{name}.txt").read_text(encoding="utf-8")
