"""Copies a course for its next class: the sources and the policy, with no student or date."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from autograder.authoring.new_course import draw_seed, require_free
from autograder.base.errors import GraderError
from autograder.base.files import read_text, write_atomically
from autograder.course.directory import FORMAT, Course
from autograder.course.gitignore import admit_only_sources
from autograder.course.privacy import close_course
from autograder.nbgrader.config import write_nbgrader_config

_FOLDERS = ("assignments", "solutions")
_FILES = ("README.md", ".gitattributes", ".gitignore")
_NOT_SOURCES = shutil.ignore_patterns("__pycache__", ".pytest_cache", ".ipynb_checkpoints", ".git")
_DATE_IN_A_COMMENT = re.compile(r"(?m)^([ \t]*#[ \t]*due[ \t]*=).*")
_SEED_IN_A_COMMENT = re.compile(
    r"(?m)^[ \t]*#[ \t]*(seed[ \t]*=|Hidden inputs are drawn from).*\n?"
)
_COURSE_ID = re.compile(r"(?m)^c\.CourseDirectory\.course_id *=.*$")


@dataclass(frozen=True)
class NextTerm:
    """The new course, and what staff still have to set in it."""

    course: Course
    had_dates: list[str]  # the assignments whose due dates were left out
    nbgrader_id: str


def start_next_term(course: Course, root: Path) -> NextTerm:
    """Make a course in `root` with the same assignments and policy, and a new seed."""
    root = root.resolve()
    if any(root.is_relative_to(course.root / folder) for folder in _FOLDERS):
        raise GraderError(f"{root} is among the files to copy. Name a folder outside the course.")
    ours = ("course.toml", "records", "gradebook.db", *_FOLDERS)
    require_free([root / name for name in ours])
    settings = _without_dates(read_text(course.root / "course.toml"))
    root.mkdir(parents=True, exist_ok=True)
    close_course(root)
    try:
        for folder in _FOLDERS:
            _copy_folder(course.root / folder, root / folder)
    except BaseException:  # so that the command can be run again
        for folder in _FOLDERS:
            shutil.rmtree(root / folder, ignore_errors=True)
        raise
    for name in _FILES:
        if (course.root / name).is_file() and not (root / name).exists():
            shutil.copy(course.root / name, root / name)
    admit_only_sources(root)
    nbgrader_id = _copy_nbgrader_config(course.root, root)
    draw_seed(root)
    write_atomically(root / "course.toml", settings, durable=True)
    had_dates = [name for name in course.names_by_due_date() if course.policy(name).due]
    return NextTerm(Course.open(root), had_dates, nbgrader_id)


def _without_dates(text: str) -> str:
    """Take the seed and every due date out of `course.toml`, and keep its other comments."""
    document = tomlkit.parse(text.replace("\xa0", " "))
    document["format"] = FORMAT
    document.pop("seed", None)
    for table in (document.get("policy", {}), *document.get("assignments", {}).values()):
        table.pop("due", None)
    text = _SEED_IN_A_COMMENT.sub("", tomlkit.dumps(document))
    text = _DATE_IN_A_COMMENT.sub(r'\1 "YYYY-MM-DD 23:59"', text)
    return text.replace("\n\n\n", "\n\n")


def _copy_folder(source: Path, target: Path) -> None:
    """Copy what links point to, so that the new course does not depend on the old one."""
    if not source.is_dir():
        return
    try:
        shutil.copytree(source, target, ignore=_NOT_SOURCES)
    except shutil.Error as error:
        path, _, why = error.args[0][0]
        raise GraderError(f"{path} cannot be copied ({why}). Mend it or remove it.") from None


def _copy_nbgrader_config(old: Path, new: Path) -> str:
    """Keep the site's settings under a new course id, or the exchange would bring the old class."""
    source, target = old / "nbgrader_config.py", new / "nbgrader_config.py"
    if target.exists() or not source.is_file():
        write_nbgrader_config(new)
        return ""
    text = read_text(source)
    course_id = re.sub(r"[^\w.-]+", "-", new.name)
    while re.search(rf"""["']{re.escape(course_id)}["']""", text):
        course_id += "-next"
    line = f'c.CourseDirectory.course_id = "{course_id}"'
    text, replaced = _COURSE_ID.subn(line, text.replace(str(old), str(new)))
    write_atomically(target, text if replaced else f"{text}\n{line}\n")
    write_nbgrader_config(new)
    return course_id
