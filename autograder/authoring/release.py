"""Builds what students get, from a list of what is public."""

import shutil
from importlib import resources
from pathlib import Path
from string import Template

from autograder.authoring import bundling
from autograder.authoring.build import build
from autograder.authoring.handout_page import handout_html
from autograder.authoring.leaks import find_leaks
from autograder.authoring.notebook import companion_notebook, student_notebook
from autograder.authoring.notebook_release import released_notebook
from autograder.course import Course
from autograder.desk.folder import FACTS, facts_json
from autograder.errors import GraderError
from autograder.files import write_atomically
from autograder.grading.diagnosis import is_telling
from autograder.grading.job import Setup
from autograder.grading.worker import Worker
from autograder.sandbox.support import can_confine

_DESK = ("autograder.desk.command", "autograder.desk.kernel", "autograder.desk.plain_pytest")


def release(course: Course, name: str, *, notebook: bool = False, companion: bool = False) -> Path:
    """Write `release/NAME/` and `release/NAME.zip`, and give the folder.

    The exchange needs a notebook in every release: a `companion` one, if not the real one.
    """
    build(course, name)
    contents = _public_files(course, name)
    if notebook or companion:
        assignment, files = course.assignment(name), course.files(name)
        source = student_notebook(files, assignment) if notebook else companion_notebook(assignment)
        contents[f"{name}.ipynb"] = released_notebook(course, name, source)
    if leaks := find_leaks(course, name, contents):
        raise GraderError("\n".join(["Nothing was released.", *map(str, leaks)]))
    contents |= bundling.modules_imported_by(_DESK)

    folder = course.root / "release" / name
    if folder.exists():
        shutil.rmtree(folder)
    for path, data in contents.items():
        write_atomically(folder / path, data)
    zipped = bundling.zipped({f"{name}/{path}": data for path, data in contents.items()})
    write_atomically(folder.with_suffix(".zip"), zipped)
    return folder


def _public_files(course: Course, name: str) -> dict[str, bytes]:
    assignment, files = course.assignment(name), course.files(name)
    with Worker(Setup.of(course, name, confined=can_confine())) as worker:
        known = [mistake for mistake in worker.known_mistakes() if is_telling(mistake.behaviour)]
    stub = files.stub.read_text(encoding="utf-8-sig")
    requirements = dict.fromkeys(
        [*bundling.requirements("numpy", "pytest"), *assignment.requirements]
    )
    requirements.pop("numpy", None)
    generated = {
        "README.html": handout_html(files),
        "check.py": _template("check.py").substitute(preload=repr(assignment.preload)),
        "conftest.py": _template("conftest.py").substitute(),
        "requirements.txt": "".join(f"{requirement}\n" for requirement in requirements),
        FACTS: facts_json(assignment, stub, known, course.settings.barred_imports),
    }
    copied = [files.handout.name, files.stub.name, files.public_suite.name, *assignment.files]
    contents = {path: (files.public / path).read_bytes() for path in copied}
    return contents | {path: text.encode() for path, text in generated.items()}


def _template(name: str) -> Template:
    folder = resources.files("autograder.authoring") / "release_files"
    return Template((folder / f"{name}.txt").read_text(encoding="utf-8"))
