"""Sorts a submission's files into source code, places where work may have strayed, and the rest."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from autograder.intake.entries import Unreadable
from autograder.intake.gather import NOT_WORK, RELEASED, is_clutter
from autograder.intake.kinds import (
    CHECKPOINTS,
    SOURCES,
    FileKind,
    is_checkpoint,
    is_named_after,
    kind_of,
    plain_name,
    released_names,
)
from autograder.intake.text import is_notebook
from autograder.model.assignment import Assignment
from autograder.model.submission import SubmittedFile

NOT_SOURCE = "it is not a Python file or a notebook"

_BACKUP = re.compile(r"(~|#|\.bak|\.old|\.orig|\.save)$", re.IGNORECASE)
_WEB_PAGE = re.compile(r"\.html?$", re.IGNORECASE)
# As released these define no exercise. Another file of the course's may.
_OPEN_TO_WORK = ("explore.py", "test_public.py", "check.py")


class FileRole(Enum):
    """Says how a file may come to be graded."""

    SOURCE = auto()  # a module or a notebook
    STRAY = auto()  # code under another suffix, or typed into a file of the release
    BACKUP = auto()  # an editor's copy, which counts only where it has an exercise more
    PROVIDED = auto()  # the course's own module, which is never graded


@dataclass
class Sifted:
    """Holds the files that are worth reading, and says why each of the others is not."""

    roles: dict[SubmittedFile, FileRole] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # unless it turns out to be work
    unopened: list[str] = field(default_factory=list)  # those left out that may hide work

    def cannot_open(self, path: str, why: Unreadable) -> None:
        """Record that a file may hold work, and cannot be read."""
        self.left_out[path] = str(why)
        self.unopened.append(path)


def sift(files: list[SubmittedFile], assignment: Assignment) -> Sifted:
    """Give each file a role, or a reason to leave it out, or both."""
    sifted = Sifted()
    for file in sorted(files, key=lambda file: file.path):
        try:
            role, why = _role(file, assignment)
        except Unreadable as error:
            sifted.cannot_open(file.path, error)
            continue
        if role:
            sifted.roles[file] = role
        if why:
            sifted.left_out[file.path] = why
    return sifted


def _role(file: SubmittedFile, assignment: Assignment) -> tuple[FileRole | None, str]:
    path, kind = file.path, kind_of(file.path)
    named = is_named_after(path, assignment)
    if file.unread == NOT_WORK or any(is_clutter(p) and p != CHECKPOINTS for p in path.split("/")):
        return None, NOT_WORK
    if is_checkpoint(path):
        return FileRole.BACKUP if kind in SOURCES and file.data else None, NOT_WORK
    if file.unread == RELEASED or (plain_name(path) in released_names(assignment) and not named):
        if kind is not FileKind.MODULE or not _seems_to_define(file, assignment):
            return None, RELEASED
        return FileRole.STRAY if plain_name(path) in _OPEN_TO_WORK else FileRole.PROVIDED, RELEASED
    if kind in SOURCES or (named and path.lower().endswith(".txt")):
        if named and file.data is not None and not file.data.strip():
            raise Unreadable("it is empty")
        return FileRole.SOURCE, ""
    if kind is FileKind.OTHER_ARCHIVE:
        raise Unreadable("only archives in zip format are opened")
    is_page = _WEB_PAGE.search(path) and _seems_to_define(file, assignment, r"(?:<[^<>]*+>|\s)++")
    if kind is FileKind.DOCUMENT or is_page:
        raise Unreadable("it is a document, not a Python file or a notebook")
    if file.unread and (kind is FileKind.ZIP or named or path.endswith("/")):
        raise Unreadable(file.unread)
    if is_notebook(file) or _seems_to_define(file, assignment):
        return FileRole.BACKUP if _BACKUP.search(path) else FileRole.STRAY, NOT_SOURCE
    return None, file.unread or NOT_SOURCE


def _seems_to_define(file: SubmittedFile, assignment: Assignment, gap: str = r"\W{1,8}") -> bool:
    """Say whether a file's bytes seem to define an exercise, in UTF-8 or UTF-16.

    It looks at the bytes alone, so that data files are never decoded.
    """
    names = "|".join(map(re.escape, assignment.exercises))
    data = (file.data or b"").replace(b"\0", b"")
    return any(
        re.search(rf"{word}{gap}(?:{names})(?!\w)".encode(), data) for word in ("def", "class")
    )
