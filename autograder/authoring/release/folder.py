"""Writes a release's folder again, and keeps what staff have added to it."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

from autograder.authoring.release.bundling import files_under
from autograder.base.files import write_atomically

_ENGINE = "autograder"
_WRITTEN = f"{_ENGINE}/released.json"  # each file that the last release wrote, with its digest


def added_files(folder: Path) -> dict[str, bytes]:
    """Give the files that are not as a release wrote them, by their paths in the folder."""
    written: dict[str, str] = {}
    with suppress(FileNotFoundError, ValueError):  # with no list, everything is kept
        written = json.loads((folder / _WRITTEN).read_bytes())
    # Trying the release out leaves these behind, and the zip would hold staff's answers.
    left_by_checks = (_ENGINE, ".hints", ".pytest_cache", f"{folder.name}-submission.zip")
    paths = (file.relative_to(folder) for file in files_under(folder))
    found = {
        p.as_posix(): (folder / p).read_bytes() for p in paths if p.parts[0] not in left_by_checks
    }
    return {path: data for path, data in found.items() if written.get(path) != _digest(data)}


def write_folder(folder: Path, contents: dict[str, bytes]) -> None:
    """Put `contents` in place of the last release's files."""
    kept = added_files(folder)
    for file in files_under(folder):
        if file.relative_to(folder).as_posix() not in kept:
            file.unlink()
    for cache in list(folder.rglob("__pycache__")):
        shutil.rmtree(cache)
    for path, data in contents.items():
        write_atomically(folder / path, data)
    digests = {path: _digest(data) for path, data in sorted(contents.items())}
    write_atomically(folder / _WRITTEN, json.dumps(digests))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
