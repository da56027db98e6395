"""Makes an nbgrader course a course of ours too, for the sake of its first import."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.new_course import init_course
from autograder.base.files import write_atomically

_ADDED_TO = ("nbgrader_config.py", ".gitignore")
_MADE = ("course.toml", "records", "assignments", "solutions", *_ADDED_TO)


def is_nbgraders_alone(root: Path, importing: Path) -> bool:
    """Say whether a folder is an nbgrader course with no `course.toml`."""
    is_its_source = importing.resolve().is_relative_to((root / "source").resolve())
    is_nbgraders = is_its_source or (root / "nbgrader_config.py").is_file()
    return is_nbgraders and not (root / "course.toml").exists()


@contextlib.contextmanager
def adopted(root: Path) -> Iterator[None]:
    """Set a course up in `root`, and take that back if the body fails."""
    before = {root / n: (root / n).read_bytes() for n in _ADDED_TO if (root / n).is_file()}
    new, mode = [root / name for name in _MADE if not (root / name).exists()], root.stat().st_mode
    init_course(root, with_bundled=False)
    try:
        yield
    except BaseException:
        for path in new:
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
        for path, data in before.items():
            write_atomically(path, data, like=path)
        root.chmod(mode)
        raise
