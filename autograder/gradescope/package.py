"""Makes the zip that is uploaded to Gradescope."""

from importlib import resources
from pathlib import Path

from autograder.authoring import bundling
from autograder.authoring.build import build
from autograder.course import Course
from autograder.files import write_atomically
from autograder.grading.job import Setup
from autograder.grading.worker import Worker
from autograder.sandbox.support import can_confine

_SCRIPTS = ("setup.sh", "run_autograder")
_PROCESSES = ("autograder.gradescope.run", "autograder.grading.serving", "autograder.sandbox.warm")
_NEEDED = ("landlockpy", "msgspec", "numpy", "pyseccomp", "pytest", "python-dateutil")


def package(course: Course, name: str) -> Path:
    build(course, name)
    assignment, files = course.assignment(name), course.files(name)
    with Worker(Setup.of(course, name, confined=can_confine())) as worker:
        worker.known_mistakes()  # a broken suite is found here, and not by the first student

    contents = bundling.modules_imported_by(_PROCESSES)
    contents |= {
        script: (resources.files(__package__) / script).read_bytes() for script in _SCRIPTS
    }
    # The image may have no time zone database of its own.
    needed = [*bundling.requirements(*_NEEDED), "tzdata", *assignment.requirements]
    contents["requirements.txt"] = "".join(f"{line}\n" for line in needed).encode()
    # course.toml may set due dates for the others, which must then exist.
    for other in course.settings.assignments:
        contents[f"course/assignments/{other}/assignment.toml"] = b""
    for file in (course.root / "course.toml", *files.public.rglob("*"), *files.private.rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts:
            contents[f"course/{file.relative_to(course.root).as_posix()}"] = file.read_bytes()

    # Not under release/, from which students are served: this holds the solutions.
    path = course.root / "gradescope" / f"{name}.zip"
    write_atomically(path, bundling.zipped(contents, executable=_SCRIPTS))
    return path
