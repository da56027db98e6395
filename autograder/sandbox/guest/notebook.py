"""Inside the guest: runs a notebook's cells in `__main__`, as a Jupyter kernel would."""

import ast
import builtins
import contextlib
import inspect
import io
import linecache
import re
import sys
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from types import ModuleType, SimpleNamespace, TracebackType
from typing import Any

import numpy as np

from autograder.model.notebook_plan import CellStyle
from autograder.sandbox.guest import cell_tests, figures
from autograder.sandbox.guest.student_files import STUDENT_FILES
from autograder.sandbox.wire.numpy_forms import GLOBAL_NUMPY_RANDOM
from autograder.sandbox.wire.standard_forms import GLOBAL_RANDOM
from autograder.source.magics import plain_python
from autograder.source.nodes import bound_by

_COURSE_FILE = "<locked cell>"
_WRITES_FILE = re.compile(r"\s*%%(?:write)?file +(?P<append>-a +)?(?P<path>.+)\n?")
_CAPTURES = re.compile(r"\s*%%capture +(\w+)")
_RUNS_FILE = re.compile(r"(?m)^%run +(?:-i +)?(\S+\.py) *$")
_MAX_PRINTED = 20_000

_history = [""]  # of the cells that have run here
_rebound: list[str] = []
_explanation = [cell_tests.Explanation()]


class _Idle:
    """Stands for Jupyter's shell and Otter's checker, which have nothing to do while grading."""

    def __getattr__(self, name: str) -> "_Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **kwargs: object) -> "_Idle":
        return self


def _names() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def prepare(text: str, has_otter: bool) -> None:
    """Supply what a notebook finds in Jupyter. `text` is the code of all the student's cells."""
    linecache.cache[STUDENT_FILES[0]] = (len(text), None, text.splitlines(True), STUDENT_FILES[0])
    vars(builtins)["get_ipython"] = _Idle()
    _names().update(__builtins__=builtins, In=_history, _ih=_history)
    if has_otter:
        sys.modules["otter"] = otter = ModuleType("otter")
        vars(otter)["Notebook"] = _names()["grader"] = _Idle()


def run_cell(text: str, first_line: int, last_line: int, watched: list[str]) -> object:
    """Run a cell of the student's, or with `first_line` 0 of the course's. Give its last value.

    Statements after `last_line` are left out, if that is given. `rebound` tells of `watched`.
    """
    names = _names()
    before = {name: names.get(name, _rebound) for name in watched}
    assigned: set[str] = set()
    _history.append(text)
    try:
        with figures.of_cell(text), _cell_magics(text) as python:
            tree = _parsed(python, first_line)
            tree.body = [s for s in tree.body if not last_line or s.lineno <= last_line]
            value = _run(tree, STUDENT_FILES[0] if first_line else _COURSE_FILE)
            assigned = _assigned(tree) if watched else set()
            if value is not None:
                vars(builtins)["_"] = value
            return value
    except (KeyboardInterrupt, MemoryError) as error:
        raise error.with_traceback(_top_level(error.__traceback__)) from None
    finally:
        changed = {name for name in watched if names.get(name, _rebound) is not before[name]}
        _rebound[:] = changed | assigned.intersection(watched)


def run_quietly(text: str, first_line: int, last_line: int, watched: list[str]) -> None:
    """Run a cell, and keep its last value in the guest."""
    run_cell(text, first_line, last_line, watched)


def run_for_marker(text: str, first_line: int, last_line: int, watched: list[str]) -> list[Any]:
    """Run a cell, and give what it printed and then each of its plots as a PNG."""
    with contextlib.redirect_stdout(io.StringIO()) as printed, figures.kept() as plots:
        try:
            value = run_cell(text, first_line, last_line, watched)
            if value is not None and not plots and not text.rstrip().endswith(";"):
                print(repr(value))
        except Exception as error:
            print(f"{type(error).__name__}: {error}")
    return [printed.getvalue()[:_MAX_PRINTED], *plots]


def rebound() -> list[str]:
    """List the watched names that the last cell gave a value."""
    return list(_rebound)


def run_beside(style: str, source: str, output: str) -> object:
    """Run a test here, among the student's names. Give its last value, if that is a number."""
    _history.append(source)
    vars(builtins)[cell_tests.WITNESS] = witness = cell_tests.Witness()
    try:
        with figures.of_cell(source), cell_tests.failing_on_complaint(CellStyle(style)):
            value = cell_tests.run_test(CellStyle(style), source, output, _names())
    except Exception as error:
        _explanation[0] = cell_tests.explain(error, source, witness)
        raise
    return value if isinstance(value, int | float | np.number) else None


def explanation() -> list[str]:
    """Give the fields of the Explanation of the last test that failed here."""
    return list(astuple(_explanation[0]))


def imported(name: str, members: list[str]) -> object:
    """Import a module here, as an `import` statement does."""
    figures.watch(name)
    return __import__(name, fromlist=members)


def has_imported(name: str, statement: str) -> bool:
    """Say whether a name of the notebook's is what an import statement would make it."""
    scratch: dict[str, Any] = {}
    exec(statement, scratch)
    return name in _names() and _names()[name] is scratch[name]


def define(statement: str) -> None:
    """Run an import or a definition from one of the course's tests."""
    exec(compile(statement, _COURSE_FILE, "exec"), _names())


def generators() -> list[object]:
    """Give the global random generators. By arriving, they become the test's too."""
    return [GLOBAL_RANDOM, GLOBAL_NUMPY_RANDOM]


@contextlib.contextmanager
def _cell_magics(text: str) -> Iterator[str]:
    """Do what the cell's magic does, and give the Python that is left to run."""
    if writes := _WRITES_FILE.match(text):
        mode = "a" if writes["append"] else "w"
        with Path(writes["path"].strip().strip("'\"")).open(mode, encoding="utf-8") as file:
            file.write(text[writes.end() :].removesuffix("\n") + "\n")
        yield ""
        return
    python = plain_python(_RUNS_FILE.sub(r"exec(open('\1').read())", text))
    if captures := _CAPTURES.match(text):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            yield python
        _names()[captures[1]] = SimpleNamespace(stdout=printed.getvalue(), stderr="")
    else:
        yield python


def _parsed(python: str, first_line: int) -> ast.Module:
    """Parse a cell with its lines numbered as in the whole notebook's code."""
    margin = "\n" * max(first_line - 1, 0)
    try:
        return ast.parse(margin + python, "<cell>")
    except SyntaxError as error:
        # Raised from that line, it has a place as any other error does.
        raising = "\n" * ((error.lineno or 1) - 1) + "raise error"
        file = STUDENT_FILES[0] if first_line else _COURSE_FILE
        exec(compile(raising, file, "exec"), {"error": type(error)(error.msg)})
        raise


def _run(tree: ast.Module, file: str) -> object:
    pieces: list[ast.Module | ast.Expression] = [tree]
    if tree.body and isinstance(tree.body[-1], ast.Expr):
        pieces = [ast.Module(tree.body[:-1], []), ast.Expression(tree.body[-1].value)]
    value = None
    for piece in pieces:
        mode = "eval" if isinstance(piece, ast.Expression) else "exec"
        code = compile(piece, file, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(code, _names())
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio  # slow to import

            value = asyncio.run(value)
    return value


def _assigned(tree: ast.Module) -> set[str]:
    return {name for statement in tree.body for name in bound_by(statement)}


def _top_level(step: TracebackType | None) -> TracebackType | None:
    """Cut a traceback down to the cell's own statement, so that the rest can be run without it."""
    while step and step.tb_frame.f_code.co_filename not in STUDENT_FILES:
        step = step.tb_next
    return step and TracebackType(None, step.tb_frame, step.tb_lasti, step.tb_lineno)
