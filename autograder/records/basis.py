"""What a grade rests on apart from the work, so that we know when to grade again."""

import ast
import re
import warnings
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

from autograder import __version__
from autograder.base.digests import digest
from autograder.course.cache import Cache
from autograder.course.directory import Course
from autograder.course.suite_files import suite_files
from autograder.model.assignment import Assignment, Exercise
from autograder.records.formats import JudgementBasis

_FOR_READING = (".html", ".pdf", ".png", ".svg", ".jpg", ".jpeg", ".gif")


def current_basis(
    course: Course, assignment: Assignment, *, confined: bool = True
) -> JudgementBasis:
    """Describe all that must be unchanged for `grade` to reuse a result."""
    from autograder.course.environment import current_environment

    files = {path: digest(data) for path, data in suite_files(course, assignment).items()}
    exercises = [replace(exercise, hints=()) for exercise in assignment.exercises.values()]
    settings = [*scoring_settings(course, assignment), __version__, current_environment()]
    scoring = scoring_digest(course, assignment)
    return JudgementBasis(digest([files, exercises]), digest(settings), confined, scoring)


def scoring_digest(course: Course, assignment: Assignment) -> str:
    """Digest what the course sets that can move a score. A change to it makes a regrade due.

    It must come out the same in every version of gradekit, or an upgrade would hold every grade.
    """
    own = course.files(assignment.name)
    contents = {course.root / path: data for path, data in suite_files(course, assignment).items()}
    code = b"\n".join(data for path, data in contents.items() if path.suffix == ".py")
    idle = {own.stub, own.public / "listing.json", *own.private.glob("*.md")}
    for module in ("mistakes", "figures"):
        if not re.search(rf"(?m)^\s*(from|import) +{module}\b".encode(), code):
            idle.add(own.private / f"{module}.py")
    scoring_code = b"\n".join(contents[p] for p in contents.keys() - idle if p.suffix == ".py")
    reading = (own.public / name for name in assignment.files if _is_for_reading(name, own.handout))
    idle.update(path for path in reading if path.name.encode() not in scoring_code)
    scoring = {
        path.relative_to(course.root).as_posix(): data
        for path, data in contents.items()
        if path not in idle
    }
    # Outlining the code takes longer than most commands do.
    cache = Cache.of(course.root, assignment.name)
    key = digest([__version__, {name: digest(data) for name, data in scoring.items()}])
    files = cache.get("outlines", key, dict[str, str])
    if files is None:
        files = {name: _file_digest(Path(name), data) for name, data in scoring.items()}
        cache.put("outlines", key, files)
    exercises = {name: _scoring_keys(e) for name, e in sorted(assignment.exercises.items())}
    return digest([files, exercises, scoring_settings(course, assignment)])


def _is_for_reading(name: str, handout: Path) -> bool:
    """Say whether a released file is Markdown, or a picture or document linked in the handout."""
    if not (name.lower().endswith(_FOR_READING) and handout.is_file()):
        return name.lower().endswith(".md")
    link = rf"""(\]\(<?|\]: +|(src|href)=["'])(\./)?{re.escape(name)}"""
    return bool(re.search(link.encode(), handout.read_bytes()))


def scoring_settings(course: Course, assignment: Assignment) -> list[object]:
    """List the seed, the barred imports and the limits."""
    return [
        str(course.settings.seed),
        sorted(assignment.barred(course.settings.barred_imports)),
        assignment.seconds,
        assignment.memory_mb,
        assignment.preload,
        *assignment.beside,
    ]


@lru_cache(maxsize=256)
def _file_digest(path: Path, data: bytes) -> str:
    """Digest a file. Of Python, the comments, layout and docstrings are left out."""
    if path.suffix != ".py":
        return digest(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            return digest(_outline(ast.parse(data)))
    except (SyntaxError, ValueError, RecursionError):
        return digest(data)


def _outline(node: object) -> object:
    """Describe a syntax tree, without the empty fields that newer versions of Python add."""
    if isinstance(node, list):
        return [_outline(each) for each in node if not _is_prose(each)]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.AST):
        fields = {name: _outline(value) for name, value in ast.iter_fields(node) if value}
        return [type(node).__name__, {name: value for name, value in fields.items() if value}]
    return node


def _is_prose(node: object) -> bool:
    """Say whether a statement is only text, with no example that doctest could run."""
    match node:
        case ast.Expr(ast.Constant(str(text))):
            return ">>>" not in text
    return False


def _scoring_keys(exercise: Exercise) -> dict[str, object]:
    """Give an exercise's settings that can move a score.

    Keys that are not set are left out, so that a later version may add one.
    """
    tests = tuple(replace(test, title="") for test in exercise.tests)
    keys = sorted(asdict(replace(exercise, tests=tests)).items())
    return {key: value for key, value in keys if value and key not in ("title", "hints")}
