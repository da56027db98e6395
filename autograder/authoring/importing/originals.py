"""Reads the folder that is to be imported."""

import os
from pathlib import Path

from autograder.base.errors import GraderError

MAX_FILES, MAX_BYTES = 5000, 500 << 20
_OF_TOOLS = {
    *("__pycache__", "__MACOSX", "node_modules", "venv", "site-packages", ".venv", ".tox"),
    *(".git", ".hg", ".svn", ".idea", ".vscode", ".DS_Store", ".ipynb_checkpoints"),
    *(".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"),
}


def read_originals(folder: Path) -> dict[str, bytes]:
    """Read the files at any depth in a folder, by relative path, without those of tools."""
    files: dict[str, bytes] = {}
    size = 0
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(set(folders) - _OF_TOOLS)
        paths = (Path(parent, name) for name in sorted(set(names) - _OF_TOOLS))
        for path in filter(Path.is_file, paths):
            size += path.stat().st_size
            if len(files) >= MAX_FILES or size > MAX_BYTES:
                raise GraderError(
                    f"{folder} has over {MAX_FILES:,} files or {MAX_BYTES >> 20} MB. "
                    "Name the folder of one assignment."
                )
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files
