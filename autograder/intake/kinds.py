"""Says what a file is, from its name alone."""

import re
from enum import Enum
from functools import cache
from pathlib import PurePosixPath

from autograder.base.names import folded, without_copy_marks
from autograder.model.assignment import Assignment


class FileKind(Enum):
    """A kind of file. Its value is the pattern of its suffix."""

    # Browsers and editors add `.txt` or `.json` to a file that they do not know.
    MODULE = r"\.pyw?(\.txt)?"
    NOTEBOOK = r"\.ipynb(\.txt|\.json)?"
    ZIP = r"\.zip"
    OTHER_ARCHIVE = r"\.(tar(\.\w{2,3})?|tgz|rar|7z)"
    DOCUMENT = r"\.(pdf|docx?|odt|rtf|pages)"
    OTHER = r"(\.\w{1,8})?"


SOURCES = (FileKind.MODULE, FileKind.NOTEBOOK)
CHECKPOINTS = ".ipynb_checkpoints"

_SUFFIX = re.compile(
    "|".join(f"(?P<{kind.name}>{kind.value})$" for kind in FileKind), re.IGNORECASE
)
_IN_EVERY_RELEASE = ("check.py", "conftest.py", "test_public.py", "explore.py", "autograder")
_DESCRIBING_A_RELEASE = ("README.md", "README.html", "requirements.txt", "assignment.toml")


def _stem_and_kind(path: str) -> tuple[str, FileKind]:
    name = path.rpartition("/")[2]
    suffix = _SUFFIX.search(name)
    assert suffix and suffix.lastgroup  # OTHER matches any name
    return name[: suffix.start()], FileKind[suffix.lastgroup]


def stem_of(path: str) -> str:
    """Give a file's name without its folders and its suffix."""
    return _stem_and_kind(path)[0]


def kind_of(path: str) -> FileKind:
    """Give the kind of file that a path's suffix shows."""
    return _stem_and_kind(path)[1]


def may_hold_work(path: str) -> bool:
    """Say whether a file could be source code, under its proper suffix or another."""
    return kind_of(path) in (*SOURCES, FileKind.OTHER)


def is_checkpoint(path: str) -> bool:
    """Say whether a path is in Jupyter's folder of automatic copies, or is that folder."""
    return CHECKPOINTS in path.split("/")


def is_named_after(path: str, assignment: Assignment) -> bool:
    """Say whether a file has the assignment's name, apart from case and marks such as `(1)`."""
    return without_copy_marks(stem_of(path)) == folded(assignment.name)


def released_names(assignment: Assignment) -> frozenset[str]:
    """Give the plain name of each file in a release, apart from those that students work in."""
    return _released_with(assignment.files)


@cache
def _released_with(files: tuple[str, ...]) -> frozenset[str]:
    provided = (part for path in files for part in PurePosixPath(path).parts)
    return frozenset(map(plain_name, (*_IN_EVERY_RELEASE, *_DESCRIBING_A_RELEASE, *provided)))


def plain_name(path: str) -> str:
    """Give a file's name without folders, capitals or marks: `toolbox.py` for `Toolbox (2).PY`."""
    name, stem = path.rpartition("/")[2], stem_of(path)
    return without_copy_marks(stem) + folded(name[len(stem) :])
