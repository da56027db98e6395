"""Keeps all but a course's sources out of git."""

import subprocess
from pathlib import Path

from autograder.base.files import write_atomically

_HEADING = "# Only the course's sources go into git. To admit more, add a line such as !/lectures/"
_SOURCES = [
    "/*",
    "!/.gitattributes",
    "!/.gitignore",
    "!/README.md",
    "!/assignments/",
    "!/course.toml",
    "!/nbgrader_config.py",
    "!/solutions/",
]
_CACHES = ["__pycache__/", ".pytest_cache/", ".ipynb_checkpoints/"]
# Courses in format 1 have a list of what to leave out, which starts with this line.
_FORMAT_1_HEADING = b"# Generated files, and students' work and marks."
_PRIVATE = [
    *("records", "submitted", "autograded", "feedback", "reports", "gradescope", "gradebook.db"),
    *(f":(glob,icase)*.{suffix}" for suffix in ("csv", "tsv", "xlsx", "zip")),
]


def admit_only_sources(root: Path) -> None:
    """Put our rules at the top of `.gitignore`, so that any that staff wrote overrule them."""
    path = root / ".gitignore"
    theirs = path.read_bytes() if path.exists() else b""
    if _HEADING.encode() in theirs:
        return
    # An nbgrader course keeps its authors' notebooks in source/.
    has_notebooks = (root / "source").exists() and b"/source/" not in theirs.splitlines()
    lines = [_HEADING, *_SOURCES, *["!/source/"] * has_notebooks, *_CACHES, ""]
    write_atomically(path, "\n".join(lines).encode() + b"\n" * bool(theirs) + theirs, durable=True)


def admits_too_much(root: Path) -> bool:
    """Say whether `.gitignore` is still the one that a course in format 1 was given."""
    path = root / ".gitignore"
    text = path.read_bytes() if path.is_file() else b""
    return _FORMAT_1_HEADING in text and b"/*" not in text.splitlines()


def private_files_in_git(root: Path) -> list[str] | None:
    """List the records, work and sheets that git holds or would add. None means no repository."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"]
    try:
        git = subprocess.run([*listing, *_PRIVATE], cwd=root, capture_output=True, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError):
        return None
    paths = git.stdout.decode(errors="replace").split("\0")
    return sorted({path.partition("/")[0] for path in paths if path})
