"""Runs a notebook of the course's own in a Jupyter kernel, and scores it as its own tool does."""

import ast
import contextlib
import json
import logging
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import nbformat

from autograder.authoring.importing.notebooks.prepared import Notebook, grading_of
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.model.notebook_plan import CellStyle, CellTest, FixedCell
from autograder.sandbox.guest.cell_tests import NUMPY_SCALAR

_SECONDS_PER_CELL = 600
_WARNING = re.compile(r"\w*Warning: ")
_WITHOUT_OTTER = """\
import sys, unittest.mock
sys.modules["otter"] = unittest.mock.MagicMock()
grader = sys.modules["otter"].Notebook()
del sys, unittest
"""
_CHECK = """\
def _check(names, statements={statements!r}, output={output!r}, is_doctest={is_doctest}):
    import doctest, inspect, re
    from sys import stdout as real_stdout
    plain = lambda text: re.sub({scalar!r}, lambda found: found[1] or found[2], text)
    if is_doctest:
        wanted = [""] * (len(statements) - 1) + [output]
        test = doctest.DocTest(list(map(doctest.Example, statements, wanted)), names, "", "", 0, "")
        told = []
        class Checker(doctest.OutputChecker):
            def check_output(self, want, got, flags):
                if super().check_output(want, got, flags):
                    return True
                print("in numpy's spelling", file=real_stdout)
                return super().check_output(plain(want), plain(got), flags)
        assert not doctest.DocTestRunner(Checker(), False).run(test, out=told.append).failed, (
            " ".join("".join(told).split("Failed example:")[1].split())[-300:]
        )
    else:
        own = {{}}
        exec(statements[0], own)
        function = own.popitem()[1]
        asked = inspect.signature(function).parameters
        function(**{{name: names if name == "env" else names.get(name) for name in asked}})
_check(globals())
"""


@dataclass(frozen=True)
class OriginalResult:
    """What one test came to under its own tool's rules."""

    share: float
    why: str = ""  # it did not earn all its points
    is_excused: bool = False  # it passes only by a rule in which gradekit is more lenient


def run_original(
    notebook: Notebook,
    cells: Mapping[str, FixedCell],
    before_each_cell: str,
    files: Mapping[str, bytes],
) -> dict[str, OriginalResult]:
    """Run a notebook with these `cells` put back by their grade_id, and score each test."""
    run = nbformat.v4.new_notebook()
    tests: dict[int, CellTest] = {}

    def add(code: str) -> None:
        prefix = f"{before_each_cell}\n" if before_each_cell and code[:2] != "%%" else ""
        run.cells.append(nbformat.v4.new_code_cell(prefix + code))

    if any(test.style is not CellStyle.CELL for cell in cells.values() for test in cell.tests):
        add(_WITHOUT_OTTER)
    for cell in notebook.cells:
        fixed = cells.get(grading_of(cell).get("grade_id", ""))
        if cell.cell_type == "code":
            add(fixed.code if fixed else cell.source)
        for test in fixed.tests if fixed else ():
            tests[len(run.cells)] = test
            add(_as_cell(test))
    if tests:
        del run.cells[max(tests) + 1 :]
        _execute(run, files)
    return {test.id: _score(run.cells[at], test) for at, test in tests.items()}


def _as_cell(test: CellTest) -> str:
    if test.style is CellStyle.CELL:
        return test.source
    statements = [ast.unparse(node) for node in ast.parse(test.source).body]
    is_doctest = test.style is CellStyle.DOCTEST
    return _CHECK.format(
        statements=statements,
        output=test.output,
        is_doctest=is_doctest,
        scalar=NUMPY_SCALAR.pattern,
    )


def _execute(notebook: Notebook, files: Mapping[str, bytes]) -> None:
    from nbclient import NotebookClient
    from nbclient.exceptions import DeadKernelError

    with working_copy(files) as folder, own_kernel() as kernel:
        client = NotebookClient(
            notebook,
            kernel_name=kernel,
            allow_errors=True,
            timeout=_SECONDS_PER_CELL,
            interrupt_on_timeout=True,
            log=quiet_log(),
        )
        try:
            client.execute(cwd=str(folder), stderr=subprocess.DEVNULL)
        except DeadKernelError:
            raise GraderError(
                "The notebook crashes Jupyter's kernel. Run it, and correct it."
            ) from None


@contextlib.contextmanager
def working_copy(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Make a temporary folder with these files in it."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            write_atomically(Path(folder, name), data)
        yield Path(folder)


@contextlib.contextmanager
def own_kernel() -> Iterator[str]:
    """Make `python3` name this very Python, whatever kernels are installed. Give that name."""
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    command += ["--HistoryManager.enabled=False", "--log-level=ERROR"]
    spec = json.dumps({"argv": command, "display_name": "Python", "language": "python"})
    files = {"kernels/python3/kernel.json": spec.encode()}
    with working_copy(files) as folder, mock.patch.dict(os.environ, JUPYTER_PATH=str(folder)):
        yield "python3"


def quiet_log() -> logging.Logger:
    """Give a logger for Jupyter's tools, whose errors reach us as exceptions anyway."""
    log = logging.Logger("quiet")
    log.addHandler(logging.NullHandler())
    return log


def _score(cell: Notebook, test: CellTest) -> OriginalResult:
    for output in cell.outputs:
        if output.output_type == "error":
            why = f"{output.ename}: {output.evalue.strip()}".removesuffix(": ")
            return OriginalResult(0, " ".join(why.split())[:400])
    if test.style is not CellStyle.CELL:
        return OriginalResult(
            1, is_excused=any("numpy's" in o.get("text", "") for o in cell.outputs)
        )
    from nbgrader.utils import determine_grade, has_failed

    warnings = [o for o in cell.outputs if o.get("name") == "stderr" and _WARNING.search(o.text)]
    cell.outputs = [output for output in cell.outputs if output not in warnings]
    cell.metadata.nbgrader = {"grade": True, "points": test.points or math.inf}
    try:
        earned, _ = determine_grade(cell)
    except ValueError:  # more than its points
        return OriginalResult(1, is_excused=True)
    share = (earned or 0) / test.points if test.points else float(not has_failed(cell))
    why = "it writes to standard error" if has_failed(cell) else f"its last value is {earned}"
    return OriginalResult(share, why if share < 1 else "", bool(warnings))
