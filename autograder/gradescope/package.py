"""Makes the zip that is uploaded to Gradescope."""

from pathlib import Path

from autograder.authoring import bundling
from autograder.authoring.build import build_and_try
from autograder.course import Course
from autograder.files import write_atomically

_SCRIPTS = ("setup.sh", "run_autograder")
_PROCESSES = ("autograder.gradescope.run", "autograder.grading.serving", "autograder.sandbox.warm")
_NEEDED = ("landlockpy", "msgspec", "numpy", "pyseccomp", "pytest", "python-dateutil")


def package(course: Course, name: str) -> Path:
    build_and_try(course, name)
    assignment, files = course.assignment(name), course.files(name)
    contents = bundling.modules_imported_by(_PROCESSES)
    contents |= {script: Path(__file__).with_name(script).read_bytes() for script in _SCRIPTS}
    # The image may have no time zone database of its own.
    needed = bundling.requirements_txt(_NEEDED, ["tzdata", *assignment.requirements])
    contents["requirements.txt"] = needed.encode()
    # course.toml may set due dates for the others, which must then exist.
    for other in course.settings.assignments:
        contents[f"course/assignments/{other}/assignment.toml"] = b""
    sources = [*bundling.files_under(files.public), *bundling.files_under(files.private)]
    for file in (course.root / "course.toml", *sources):
        contents[f"course/{file.relative_to(course.root).as_posix()}"] = file.read_bytes()

    # Not under release/, from which students are served: this holds the solutions.
    path = course.root / "gradescope" / f"{name}.zip"
    write_atomically(path, bundling.zipped(contents, executable=_SCRIPTS))
    return path
