"""Runs one of a notebook's tests on a table of names. Both sides of the sandbox use this."""

import ast
import contextlib
import copy
import inspect
import io
import re
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Any

from autograder.model.notebook_plan import CellStyle
from autograder.sandbox.describe import show
from autograder.sandbox.guest.student_files import STUDENT_FILES
from autograder.source.magics import plain_python

WITNESS = "_gradekit_witness"  # the built-in name through which `==` reports its two sides
_FILE = "<test>"
NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int\d+|float\d+|str_)\(([^()]+)\))")
_MAX_TEXT = 1500


class WrongOutput(AssertionError):
    """A doctest printed something other than it should."""

    def __init__(self, expected: str, printed: str) -> None:
        super().__init__("It does not give the expected output.")
        self.expected, self.printed = expected, printed


@dataclass(frozen=True)
class Explanation:
    """Why a test failed. It quotes the test, so it may be shown only for a public one."""

    statement: str = ""
    message: str = ""
    expected: str = ""
    actual: str = ""


class Witness:
    """Notes the two sides of the `==` in an `assert`."""

    def __init__(self) -> None:
        self.sides: dict[tuple[int, bool], object] = {}  # by line, and whether it is the expected

    def __call__(self, value: object, line: int, is_expected: bool) -> object:
        """Note a value and give it back."""
        self.sides[line, is_expected] = value
        return value


class _Witnessed(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        match node.test:
            case ast.Compare(left, [ast.Eq()], [right]) as test:
                is_reversed = _is_literal(left) and not _is_literal(right)
                test.left = self._noted(left, node.lineno, is_reversed)
                test.comparators = [self._noted(right, node.lineno, not is_reversed)]
        return node

    @staticmethod
    def _noted(side: ast.expr, line: int, is_expected: bool) -> ast.expr:
        arguments = [side, ast.Constant(line), ast.Constant(is_expected)]
        return ast.copy_location(ast.Call(ast.Name(WITNESS, ast.Load()), arguments, []), side)


def _is_literal(node: ast.expr) -> bool:
    return not any(isinstance(inner, ast.Name) for inner in ast.walk(node))


@cache
def compiled(style: CellStyle, source: str) -> list[CodeType]:
    """Compile a test into the pieces that `run_test` runs."""
    python = plain_python(source)
    body = ast.fix_missing_locations(_Witnessed().visit(ast.parse(python, _FILE))).body
    if style is CellStyle.DOCTEST:
        return [compile(ast.Interactive([statement]), _FILE, "single") for statement in body]
    if style is CellStyle.FUNCTION:
        return [compile(ast.Module(body[:1], []), _FILE, "exec")]
    last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if body and isinstance(body[-1], ast.Expr) and not python.rstrip().endswith(";"):
        last = body.pop().value
    statements = compile(ast.Module(body, []), _FILE, "exec")
    return [statements, compile(ast.Expression(last), _FILE, "eval")]


def run_test(style: CellStyle, source: str, output: str, names: dict[str, Any]) -> object:
    """Run a test, and raise an error if it fails. A cell gives its last value."""
    pieces = compiled(style, source)
    if style is CellStyle.CELL:
        exec(pieces[0], names)
        return eval(pieces[1], names)
    if style is CellStyle.DOCTEST:
        _run_doctest(pieces, output, copy.copy(names))
        return None
    own = {"__builtins__": names["__builtins__"]}
    exec(pieces[0], own)
    function = own.popitem()[1]
    wanted = inspect.signature(function).parameters
    function(**{name: names if name == "env" else names.get(name) for name in wanted})
    return None


def _run_doctest(pieces: list[CodeType], output: str, names: dict[str, Any]) -> None:
    """Run the statements in turn. The last must print the output, and the others nothing."""
    import doctest  # slow to import

    hook, sys.displayhook = sys.displayhook, sys.__displayhook__
    try:
        for piece in pieces:
            with contextlib.redirect_stdout(io.StringIO()) as stream:
                exec(piece, names)
            expected = _as_lines(output if piece is pieces[-1] else "")
            printed = _as_lines(stream.getvalue())
            checker = doctest.OutputChecker()
            if not checker.check_output(_plain_numbers(expected), _plain_numbers(printed), 0):
                raise WrongOutput(expected, printed)
    finally:
        sys.displayhook = hook


def _plain_numbers(text: str) -> str:
    """Write `np.True_` and `np.float64(0.5)` as `True` and `0.5`, as numpy 1 and Python do."""
    return NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text)


def _as_lines(text: str) -> str:
    return text if text.endswith("\n") or not text else f"{text}\n"


class _Complaints(io.StringIO):
    def write(self, text: str) -> int:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
        return len(text) if any(file in STUDENT_FILES for file in files) else super().write(text)


@contextlib.contextmanager
def failing_on_complaint(style: CellStyle) -> Iterator[None]:
    """Fail a cell that writes to standard error, as nbgrader does. The student's own code may."""
    with contextlib.redirect_stderr(_Complaints()) as complaints:
        yield
    if style is CellStyle.CELL and complaints.getvalue():
        raise AssertionError(complaints.getvalue())


def explain(error: BaseException, source: str, witness: Witness) -> Explanation:
    """Say at which of its statements a test failed, and what it compared there."""
    source = plain_python(source)
    statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    if isinstance(error, WrongOutput):
        last = ast.unparse(ast.parse(source).body[-1])
        return Explanation(last, str(error), _cut(error.expected), _cut(error.printed) or "nothing")
    steps = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in steps if frame.f_code.co_filename == _FILE]
    message = _cut(str(error))
    around = [s for s in statements if lines and s.lineno <= lines[-1] <= (s.end_lineno or 0)]
    if not around:
        return Explanation(message=message)
    statement = around[-1]
    if isinstance(statement, ast.Raise):  # its `if` or `try` is what tells the story
        statement = around[max(len(around) - 2, 0)]
    text = _cut(ast.get_source_segment(source, statement) or "")
    sides = [(statement.lineno, True), (statement.lineno, False)]
    if isinstance(error, AssertionError) and all(side in witness.sides for side in sides):
        expected, actual = (witness.sides[side] for side in sides)
        digits = 17 if show(expected) == show(actual) else 6  # what differs must not look alike
        return Explanation(text, message, show(expected, digits), show(actual, digits))
    return Explanation(text, message)


def _cut(text: str) -> str:
    return text.strip("\n")[:_MAX_TEXT]
