"""The settings of an nbgrader course that decide what its students get."""

import contextlib
import json
import os
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from autograder.authoring.importing.importer import Files
from autograder.authoring.importing.notebooks.original import quiet_log
from autograder.base.errors import GraderError

SETTINGS = "nbgrader_config.json"  # in `solutions/NAME/`
PARTS = {"header": "course/header.ipynb", "footer": "course/footer.ipynb"}

_SECTIONS = (
    "ClearSolutions",
    "ClearHiddenTests",
    "ClearMarkScheme",
    "InstantiateTests",
    "LockCells",
)
_IGNORED = ("*.pyc", "__pycache__", "feedback")
_MARKS = {
    "ClearSolutions": ("begin_solution_delimeter", "BEGIN SOLUTION"),
    "ClearHiddenTests": ("begin_test_delimeter", "BEGIN HIDDEN TESTS"),
}
_LONGEST_SECONDS = 600


@dataclass(frozen=True)
class NbgraderSettings:
    """The part of a course's `nbgrader_config.py` that is kept with an imported assignment."""

    sections: dict[str, dict[str, Any]]
    seconds: float | None = None  # for one cell

    def config(self) -> Any:
        """Give the settings in the form that nbgrader's preprocessors take."""
        from traitlets.config import Config

        return Config(json.loads(json.dumps(self.sections)))

    def marks(self) -> list[bytes]:
        """List the texts that begin a solution and a hidden test."""
        return [self.sections.get(name, {}).get(*mark).encode() for name, mark in _MARKS.items()]

    def files_in(self, folder: Path) -> Files:
        """Read the files that nbgrader would copy from a folder, which leaves out notebooks."""
        ignored = [".*", *self.sections.get("CourseDirectory", {}).get("ignore", _IGNORED)]
        ignored += ["*.ipynb", "__pycache__"]
        found = {}
        for parent, folders, names in os.walk(folder, followlinks=True):
            folders[:] = sorted(n for n in folders if not any(fnmatch(n, p) for p in ignored))
            for path in (Path(parent, name) for name in sorted(names)):
                if path.is_file() and not any(fnmatch(path.name, p) for p in ignored):
                    found[path.relative_to(folder).as_posix()] = path.read_bytes()
        return found


def settings_around(folder: Path) -> tuple[NbgraderSettings, Files]:
    """Read the settings of the course that a source folder is in, and give the files to keep."""
    root = folder.parent.parent
    config = _load(root / "nbgrader_config.py")
    sections = {name: _plain(config[name]) for name in _SECTIONS if config.get(name)}
    if "ignore" in config.CourseDirectory:
        sections["CourseDirectory"] = {"ignore": _extended(config.CourseDirectory.ignore)}
    sources = {path: config.IncludeHeaderFooter.get(place) for place, path in PARTS.items()}
    if any(b"AUTOTEST" in path.read_bytes() for path in folder.glob("*.ipynb")):
        templates = config.InstantiateTests.get("autotest_filename", "autotests.yml")
        sections.get("InstantiateTests", {}).pop("autotest_filename", None)
        homes = (home / templates for home in (folder, root, Path.cwd()))
        sources["autotests.yml"] = next((path for path in homes if path.is_file()), None)
    files = {name: (root / path).read_bytes() for name, path in sources.items() if path}
    if sections:
        files[SETTINGS] = json.dumps(sections, indent=1).encode() + b"\n"
    limit = config.Execute.get("timeout", config.ExecutePreprocessor.get("timeout", 0))
    seconds = _LONGEST_SECONDS if limit is None or limit < 0 else min(limit, _LONGEST_SECONDS)
    return NbgraderSettings(sections, seconds), files


def stored_settings(folder: Path) -> NbgraderSettings:
    """Read the settings that were kept in an assignment's private folder."""
    path = folder / SETTINGS
    try:
        return NbgraderSettings(json.loads(path.read_bytes()) if path.is_file() else {})
    except ValueError as why:
        raise GraderError(f"{path} is not valid JSON: {why}. Correct it.") from None


def _load(path: Path) -> Any:
    """Run a configuration file. Without it, a solution under other markers would be released."""
    from traitlets.config.loader import Config, PyFileConfigLoader

    if not path.is_file():
        return Config()
    try:
        with contextlib.chdir(path.parent):
            return PyFileConfigLoader(str(path), log=quiet_log()).load_config()
    except Exception as error:
        fix = "Correct it, or copy the assignment's folder out of that course and import the copy."
        raise GraderError(f"{path} cannot be loaded: {error!r}. {fix}") from None


def _plain(section: dict[str, Any]) -> dict[str, Any]:
    """Leave out the settings that JSON cannot hold, such as functions."""
    kept = {}
    for key, value in section.items():
        with contextlib.suppress(TypeError):
            kept[key] = json.loads(json.dumps(value))
    return kept


def _extended(ignore: Any) -> list[str]:
    """Give a list that the file has set, or has only added to."""
    return list(ignore if isinstance(ignore, list | tuple) else ignore.get_value(list(_IGNORED)))
