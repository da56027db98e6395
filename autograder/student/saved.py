"""The notebook as it is saved, which is what gets handed in."""

import ast
import json
import os
import sys
from pathlib import Path

from autograder.intake.entries import Unreadable
from autograder.intake.helpers import Modules
from autograder.intake.kinds import FileKind, is_checkpoint, kind_of
from autograder.intake.text import read_text
from autograder.model.submission import SubmittedFile
from autograder.model.work import Work
from autograder.source.statements import written_definitions
from autograder.student.folder import Folder
from autograder.student.history import running_shell, student_modules

_COLAB_SECONDS = 10


class OutOfReach(Exception):
    """The notebook's editor would not give its text."""


def saved_work(folder: Folder) -> Work | None:
    """Read the running notebook's file as the grader would. Outside a notebook, give None."""
    notebooks = _notebooks(folder) if running_shell() else []
    if not notebooks:
        return None
    modules = student_modules(folder)
    importable = Modules(read_text(file, "") for file in modules)
    try:
        cells = [read_text(file, "") for file in notebooks]
    except Unreadable:
        cells = []  # the grader's own words for it follow
    imported = {helper.name for main in cells for helper in importable.imported_by(main)}
    return folder.work_in([*notebooks, *(file for file in modules if file.path in imported)])


def other_definitions(saved: Work, running: Work, names: set[str], folder: Folder) -> list[str]:
    """Say which of these functions the saved file last defines otherwise than the kernel did."""
    ran = _last_definitions(running, folder)
    return [
        f"{saved.main.label(node.lineno)} holds the `{name}` that would be graded, and it is "
        "not the one that you last ran."
        for name, node in _last_definitions(saved, folder).items()
        if name in names and name in ran and ast.dump(node) != ast.dump(ran[name])
    ]


def _last_definitions(work: Work, folder: Folder) -> dict[str, ast.stmt]:
    return {node.name: node for node in written_definitions(work.main, folder.assignment.exercises)}


def _notebooks(folder: Folder) -> list[SubmittedFile]:
    """Give the running notebook, or if its editor does not name that, those in the folder."""
    if "google.colab" in sys.modules:  # whose disk has only the release's empty notebook
        return [SubmittedFile(f"{folder.assignment.name}.ipynb", _from_colab())]
    from_vs_code = running_shell().user_ns.get("__vsc_ipynb_file__")
    path = Path(from_vs_code or os.environ.get("JPY_SESSION_NAME", ""))
    if kind_of(path.name) is FileKind.NOTEBOOK and path.is_file():
        return [SubmittedFile(path.name, path.read_bytes())]
    files = (file for file in folder.sources() if not is_checkpoint(file.path))
    return [file for file in files if kind_of(file.path) is FileKind.NOTEBOOK and file.data]


def _from_colab() -> bytes:
    try:
        from google.colab import _message

        answer = _message.blocking_request("get_ipynb", timeout_sec=_COLAB_SECONDS)
        return json.dumps(answer["ipynb"]).encode()
    except Exception:  # Colab promises nothing about this call
        raise OutOfReach from None
