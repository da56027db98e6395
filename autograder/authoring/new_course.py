"""Makes a course that holds the bundled assignments."""

import json
import secrets
from pathlib import Path

import tzlocal

from autograder.authoring.build import build
from autograder.authoring.bundle import bundled, contents_of, fingerprints_of, note_given
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.directory import FORMAT, SEED_FILE, AssignmentFiles, Course, read_zone
from autograder.course.gitignore import admit_only_sources
from autograder.course.privacy import close_course
from autograder.nbgrader.config import write_nbgrader_config

_COURSE_TOML = """\
format = {format}
title = {title}
timezone = "{timezone}"

# Libraries that would do an exercise for the student.
barred_imports = ["sklearn", "xgboost", "lightgbm", "statsmodels"]

# Rules for every assignment. An assignment's own table may override any of them.
[policy]
counts = "latest"         # which submission counts: "latest", "best" or "first"
grace_minutes = 0         # work this little past the due date is on time
late_percent_per_day = 0  # of the score, for each day begun
late_percent_cap = 100    # the most that lateness can cost
# slip_days = 3           # free late days that each student has for the term

# Due dates are in the time zone above. A day with no time means the end of that day.
# [assignments.logistic_regression]
# due = "2027-03-15 23:59"
# weight = 1              # in the total for the term

# [term]
# drop_lowest = 1         # how many assignments each student's total leaves out
"""


def init_course(
    root: Path,
    timezone: str | None = None,
    title: str = "Machine learning",
    *,
    with_bundled: bool = True,
) -> Course:
    """Make a course in `root`, with the bundled assignments and a new seed.

    `root` may hold other things, such as an nbgrader course. None of them is overwritten.
    """
    zone, assignments = _zone_name(timezone), bundled() if with_bundled else []
    own = [AssignmentFiles(root, files.name) for files in assignments]
    require_free([root / "course.toml", *(f.public for f in own), *(f.private for f in own)])
    root.mkdir(parents=True, exist_ok=True)
    close_course(root)
    for files in assignments:
        for path, data in contents_of(files).items():
            write_atomically(root / path, data)
    # Those that were declined are noted too, so that `update` does not take them for new ones.
    note_given(root, {files.name: fingerprints_of(files) for files in bundled()})
    admit_only_sources(root)
    if not (root / SEED_FILE).exists():
        draw_seed(root)
    write_nbgrader_config(root)
    settings = _COURSE_TOML.format(format=FORMAT, title=json.dumps(title), timezone=zone)
    write_atomically(root / "course.toml", settings, durable=True)
    course = Course.open(root)
    for files in assignments:
        build(course, files.name)
    return course


def start_records(root: Path) -> Course:
    """Give a copy of a course's sources, such as a git clone, a seed and records of its own."""
    if Course.open(root).settings.seed != "":
        raise GraderError(f"{root} already has a seed, which was left as it is.")
    close_course(root)
    admit_only_sources(root)
    draw_seed(root)
    return Course.open(root)


def require_free(paths: list[Path]) -> None:
    """Refuse to make a course where any of these paths is taken."""
    for path in paths:
        if path.exists() or path.is_symlink():
            raise GraderError(f"{path} already exists, and was left as it is. Name a new folder.")


def draw_seed(root: Path) -> None:
    """Give the course in `root` a new seed."""
    write_atomically(root / SEED_FILE, secrets.token_hex(16) + "\n", durable=True)


def _zone_name(given: str | None) -> str:
    try:
        name = given or tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        raise GraderError(
            "This machine's time zone is unclear. Name one, as in --timezone Europe/Berlin."
        ) from None
    return read_zone(name, "--timezone").key
