"""Imports an Otter master notebook, without Otter."""

import re
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.authoring.importing.importer import Copied, Files, ImportRequest
from autograder.authoring.importing.notebooks import otter_markup
from autograder.authoring.importing.notebooks.importer import (
    NotebookImporter,
    Unpacked,
)
from autograder.authoring.importing.notebooks.otter_markup import MarkupError
from autograder.authoring.importing.notebooks.otter_versions import prepare
from autograder.authoring.importing.notebooks.prepared import read_notebook
from autograder.authoring.importing.notebooks.settings import refuse_options, shared_settings
from autograder.authoring.release.bundling import files_under
from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.base.wording import joined
from autograder.model.assignment import SuiteFormat

_HAS_QUESTION = re.compile(rb'("|\\n)(# +)?BEGIN QUESTION', re.IGNORECASE)


class OtterMaster(NotebookImporter):
    """A master notebook for Otter Assign, or a folder with one in it."""

    tool = "Otter"
    leniency = (
        "With this numpy, Otter fails the solution in {tests}, as it takes `np.True_` to differ "
        "from `True`, and `np.float64(0.5)` from `0.5`. Here they are the same."
    )

    def recognises(self, path: Path) -> bool:
        """Say whether there is a notebook with a question in Otter's markup."""
        return bool(_masters(path))

    def copy(self, request: ImportRequest) -> Copied:
        """Read the notebook, and the files that its settings name."""
        refuse_options(request)
        master, *others = _masters(request.path)
        if others:
            names = joined(path.name for path in (master, *others))
            raise GraderError(f"{request.path} has {names}. Import each notebook by itself.")
        settings = _settings(master)
        files = {master.name: master.read_bytes()}
        for key in ("files", "autograder_files", "student_files", "config_file"):
            files |= _listed(master, settings, key)
        manifest = {
            **shared_settings([read_notebook(master)], files),
            "format": SuiteFormat.OTTER.value,
            "solution": {master.name: master.name},
        }
        notes = []
        if settings.get("plugins") or _table(settings.get("generate")).get("plugins"):
            notes.append("Otter's plugins are not run. Set lateness and attempts in course.toml.")
        scaling = {"points_possible", "score_threshold"} & _table(settings.get("generate")).keys()
        if scaling:
            notes.append(f"{joined(sorted(scaling))} is not used. A score is the questions' sum.")
        return Copied(files, manifest, notes)

    def unpack(self, folder: Path, names: tuple[str, ...]) -> Unpacked:
        """Take apart the master notebook in an assignment's private folder."""
        master = folder / names[0]
        settings = _settings(master)
        files, inputs = (_listed(master, settings, key) for key in ("files", "autograder_files"))
        inputs = {name: data for name, data in inputs.items() if name not in files}
        own = _listed(master, settings, "student_files")
        return Unpacked({names[0]: prepare(master, settings)}, files, inputs, own)


def _masters(path: Path) -> list[Path]:
    found = sorted(path.glob("[!.]*.ipynb")) if path.is_dir() else [path]
    notebooks = (file for file in found if file.suffix == ".ipynb" and file.is_file())
    return [file for file in notebooks if _HAS_QUESTION.search(file.read_bytes())]


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _settings(master: Path) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for number, cell in otter_markup.numbered_cells(read_notebook(master)):
        if otter_markup.is_config(cell):
            try:
                own = otter_markup.settings_in(cell.source)
                for name in _listed(master, own, "config_file"):
                    settings |= otter_markup.settings_in(read_text(master.parent / name))
            except MarkupError as error:
                raise GraderError(f"{master.name}, cell {number}, {error}.") from None
            settings |= own
    return settings


def _listed(master: Path, settings: dict[str, Any], key: str) -> Files:
    """Read the files and folders that one of the settings names."""
    names = settings.get(key) or []
    found = {}
    for name in map(str, names if isinstance(names, list) else [names]):
        path = master.parent / name
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise GraderError(f"{master.name}, `{key}`: put {name} within the notebook's folder.")
        if not path.exists():
            raise GraderError(f"{master.name}, `{key}`: there is no {path}. Add it, or unlist it.")
        for file in files_under(path) if path.is_dir() else [path]:
            relative = file.relative_to(master.parent)
            if not any(part.startswith(".") for part in relative.parts):
                found[relative.as_posix()] = file.read_bytes()
    return found
