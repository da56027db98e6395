"""Makes the zip that is uploaded to Gradescope."""

from importlib import resources
from pathlib import Path

from autograder.authoring.build import build_and_try
from autograder.authoring.release import bundling, pins
from autograder.base.files import write_atomically
from autograder.course.directory import SEED_FILE, Course
from autograder.judge.portability.runtime import this_python

_SCRIPTS_HOME = resources.files("autograder.gradescope")
_SCRIPTS = ("setup.sh", "run_autograder")
_PROCESSES = (
    "autograder.gradescope.run",
    "autograder.workers.serving",
    "autograder.sandbox.launch.warm",
    "autograder.sandbox.guest.first_plot",
)
# The image may have no time zone database of its own.
_NEEDED = ("landlockpy", "msgspec", "numpy", "pyseccomp", "pytest", "python-dateutil", "tzdata")


def package(course: Course, name: str) -> Path:
    """Write `gradescope/NAME.zip`, with this installation's versions pinned, and give its path."""
    course.require_records()
    assignment, files = course.assignment(name), course.files(name)
    requirements = pins.requirements_of(
        assignment, _NEEDED, assignment.barred(course.settings.barred_imports)
    )
    build_and_try(course, name)
    contents = bundling.modules_imported_by(_PROCESSES)
    contents |= {script: (_SCRIPTS_HOME / script).read_bytes() for script in _SCRIPTS}
    contents["requirements.txt"] = pins.requirements_txt(requirements).encode()
    contents["python-version"] = f"{this_python()}\n".encode()
    # course.toml may set due dates for the others, which must then exist.
    for other in course.settings.assignments:
        contents[f"course/assignments/{other}/assignment.toml"] = b""
    sources = [*bundling.files_under(files.public), *bundling.files_under(files.private)]
    for file in (course.root / "course.toml", *sources):
        contents[f"course/{file.relative_to(course.root).as_posix()}"] = file.read_bytes()
    contents[f"course/{SEED_FILE}"] = str(course.settings.seed).encode()

    # Not under release/, from which students are served: this holds the solutions.
    path = course.root / "gradescope" / f"{name}.zip"
    write_atomically(path, bundling.zipped(contents, executable=_SCRIPTS))
    return path
