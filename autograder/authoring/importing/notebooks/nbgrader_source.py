"""Imports an nbgrader source folder. nbgrader's own preprocessors make the students' version."""

import ast
import copy
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.authoring.importing.importer import Copied, Files, ImportRequest
from autograder.authoring.importing.notebooks import nbgrader_course
from autograder.authoring.importing.notebooks.importer import (
    NotebookImporter,
    Unpacked,
)
from autograder.authoring.importing.notebooks.nbgrader_course import NbgraderSettings
from autograder.authoring.importing.notebooks.original import own_kernel, quiet_log, working_copy
from autograder.authoring.importing.notebooks.prepared import (
    Notebook,
    PreparedNotebook,
    grading_of,
    prompt_of,
    read_notebook,
    statements_of,
)
from autograder.authoring.importing.notebooks.settings import refuse_options, shared_settings
from autograder.base.errors import GraderError
from autograder.course.listing import BUILT
from autograder.model.assignment import Question, SuiteFormat
from autograder.model.notebook_plan import CellStyle, CellTest, FixedCell

_HAS_GRADED_CELL = re.compile(rb'"nbgrader":\s*\{[^{}]*"(grade|task)":\s*true')
_FOREIGN_MAGIC = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)(\w+)")
_NEVER_RELEASED = (BUILT, "waivers.toml", "autotests.yml", nbgrader_course.SETTINGS)


class NbgraderSource(NotebookImporter):
    """An assignment's folder under an nbgrader course's `source/`, or one notebook from there."""

    tool = "nbgrader"
    leniency = (
        "nbgrader does not give the solution full marks in {tests}, for a warning or for a last "
        "value above the cell's points. Here neither costs any points."
    )

    def recognises(self, path: Path) -> bool:
        """Say whether there is a notebook with a cell that nbgrader gives points for."""
        return any(_HAS_GRADED_CELL.search(file.read_bytes()) for file in _notebooks(path))

    def copy(self, request: ImportRequest) -> Copied:
        """Read the notebooks, their files, and the settings of the course that they are in."""
        refuse_options(request)
        path = request.path.resolve()
        folder = path if path.is_dir() else path.parent
        settings, from_course = nbgrader_course.settings_around(folder)
        notebooks = {file.name: file.read_bytes() for file in _notebooks(path)}
        files = settings.files_in(folder)
        if path.is_file():
            text = b"".join(notebooks.values())
            files = {n: data for n, data in files.items() if Path(n).stem.encode() in text}
        manifest = {
            **shared_settings([read_notebook(folder / name) for name in notebooks], files),
            "format": SuiteFormat.NBGRADER.value,
            "solution": {name: name for name in notebooks},
        }
        manifest["seconds"] = settings.seconds or manifest["seconds"]
        return Copied(from_course | files | notebooks, manifest)

    def unpack(self, folder: Path, names: tuple[str, ...]) -> Unpacked:
        """Take apart these notebooks in an assignment's private folder."""
        settings = nbgrader_course.stored_settings(folder)
        files = settings.files_in(folder)
        marks = settings.marks()
        secret = [name for name, data in files.items() if any(mark in data for mark in marks)]
        given = {n: data for n, data in files.items() if n not in (*secret, *_NEVER_RELEASED)}
        notes = [
            f"{name} marks a solution or a hidden test, so students and their work do not get it."
            for name in secret
            if name not in _NEVER_RELEASED
        ]
        notes += [
            f"{path.name} is not used until the manifest lists it under `solution`."
            for path in _notebooks(folder)
            if path.name not in names
        ]
        notebooks = {name: _prepare(folder / name, settings, files) for name in names}
        return Unpacked(notebooks, given, notes=notes)


def _notebooks(path: Path) -> list[Path]:
    found = sorted(path.glob("*.ipynb")) if path.is_dir() else [path]
    return [
        file for file in found if file.suffix == ".ipynb" and file.name[0] != "." and file.is_file()
    ]


def _prepare(path: Path, settings: NbgraderSettings, files: Files) -> PreparedNotebook:
    from nbgrader.utils import is_locked

    try:
        with warnings.catch_warnings(action="ignore"):
            whole, released = _preprocessed(path, settings, files)
    except GraderError:
        raise
    except Exception as error:  # nbgrader raises errors of every class
        where = ", ".join([path.name, *getattr(error, "__notes__", ())])
        raise GraderError(
            f"nbgrader cannot make the students' version of {where}: {_why(error)}"
        ) from None
    cells: dict[str, FixedCell] = {}
    questions: list[Question] = []
    prose = ""
    for number, (cell, shown) in enumerate(zip(whole.cells, released.cells, strict=True), 1):
        grading, is_code = grading_of(cell), cell.cell_type == "code"
        name, points = grading.get("grade_id", ""), float(grading.get("points") or 0)
        if grading.get("task") or (grading.get("grade") and (grading["solution"] or not is_code)):
            prompt = shown.source if grading.get("task") else prose
            questions.append(Question(name, prompt_of(prompt) or name, points))
        elif grading.get("grade"):
            _require_python(cell.source, f"{path.name}, cell {number}, the test `{name}`,")
            cells[name] = FixedCell(tests=(_test(name, cell.source, shown.source, points),))
        if is_code and is_locked(cell) and name not in cells:
            cells[name] = FixedCell(shown.source)
        if not is_code and not grading.get("solution"):
            prose = shown.source
        if not grading.get("solution"):
            cell.source = shown.source
    return PreparedNotebook(whole, released, cells, questions)


def _preprocessed(
    path: Path, settings: NbgraderSettings, files: Files
) -> tuple[Notebook, Notebook]:
    """Give the notebook with its tests written out, and the students' version of that."""
    from nbgrader import preprocessors as steps
    from nbgrader.nbgraderformat import MetadataValidator

    def run(notebook: Notebook, folder: Path, *kinds: Any) -> Notebook:
        for kind in kinds:
            step = kind(config=settings.config(), log=quiet_log())
            step.preprocess_cell = _naming_the_cell(step.preprocess_cell)
            try:
                notebook, _ = step(notebook, {"metadata": {"path": str(folder)}})
            finally:
                if getattr(step, "kc", None):  # after an error, AUTOTEST leaves its kernel running
                    step.kc.shutdown()
        return notebook

    notebook = read_notebook(path)
    for place, part in (("header", slice(0, 0)), ("footer", slice(10**6, None))):
        if (path.parent / nbgrader_course.PARTS[place]).is_file():
            notebook.cells[part] = read_notebook(path.parent / nbgrader_course.PARTS[place]).cells
    validator = MetadataValidator()
    validator.log = quiet_log()
    notebook = validator.upgrade_notebook_metadata(notebook)
    kernel = copy.deepcopy(notebook.metadata.get("kernelspec"))
    with working_copy(files | {path.name: path.read_bytes()}) as folder, own_kernel() as name:
        notebook.metadata["kernelspec"] = {
            "name": name,
            "display_name": "Python 3",
            "language": "python",
        }
        whole = run(notebook, folder, steps.InstantiateTests, steps.LockCells, steps.ClearOutput)
    clearing = (
        steps.ClearSolutions,
        steps.CheckCellMetadata,
        steps.ClearHiddenTests,
        steps.ClearMarkScheme,
    )
    released = run(copy.deepcopy(whole), path.parent, *clearing, steps.ComputeChecksums)
    if kernel:
        released.metadata["kernelspec"] = kernel
    return whole, released


def _why(error: Exception) -> str:
    if hasattr(error, "ename"):  # from the kernel, and with no text of its own
        return f"it raises {error.ename}: {getattr(error, 'evalue', '')}"
    cause = error.__context__ if "failed to validate" in str(error) else error
    return str(getattr(cause, "message", cause)).strip().split("\n")[-1] or type(error).__name__


def _naming_the_cell(preprocess: Callable[..., Any]) -> Callable[..., Any]:
    def named(cell: Notebook, resources: object, index: int) -> Any:
        try:
            return preprocess(cell, resources, index)
        except Exception as error:
            name = grading_of(cell).get("grade_id")
            error.add_note(f"the cell `{name}`" if name else f"cell {index + 1}")
            raise

    return named


def _test(name: str, source: str, shown: str, points: float) -> CellTest:
    running = [node for node in statements_of(shown) if not _is_inert(node)]
    return CellTest(
        name, CellStyle.CELL, source, shown if running or shown == source else "", points
    )


def _is_inert(node: ast.stmt) -> bool:
    """Say whether a statement is only a docstring, an import or a message."""
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"), [ast.Constant()])):
            return True
    return isinstance(node, ast.Import | ast.ImportFrom | ast.Pass)


def _require_python(source: str, where: str) -> None:
    if magic := _FOREIGN_MAGIC.match(source):
        raise GraderError(f"{where} is run by `%%{magic[1]}`. Only plain Python can be imported.")
