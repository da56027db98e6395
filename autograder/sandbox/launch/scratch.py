"""Scratch folders on Linux, which go away even if their grader is killed."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

_PREFIX = "gradekit-scratch-"
_SECONDS_TO_LOCK = 60


@contextlib.contextmanager
def scratch_root(parent: Path) -> Iterator[Path]:
    """Make a private folder that is locked while in use, and remove any abandoned ones."""
    for old in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            facts = old.lstat()
            if facts.st_uid == os.getuid() and time.time() - facts.st_mtime > _SECONDS_TO_LOCK:
                with _locked(old):
                    remove(old)
    root = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    with _locked(root):
        try:
            yield root
        finally:
            remove(root)


def remove(folder: Path) -> None:
    """Delete a folder, whatever student code has done inside it."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        # These tools cope with any depth, and with folders made unreadable.
        for tool in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*tool, "--", folder], stderr=subprocess.DEVNULL, check=False)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
