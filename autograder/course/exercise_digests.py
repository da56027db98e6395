"""Digests a suite or a catalogue exercise by exercise, so that an edit outdates only its own."""

import ast
import re
import warnings
from collections.abc import Collection, Mapping, Sequence

from autograder.base.digests import digest

_Definition = ast.FunctionDef | ast.ClassDef
_MARKS = ("exercise", "mistake", "alternative", "spelling")
_INERT = ("parametrize", "param", "range", "array")
_CALLED_BY_PYTEST = re.compile(r"test|pytest_|set_?up|tear_?down|__", re.IGNORECASE)
_FINDS_BY_NAME = re.compile(rb"\b(globals|locals|vars|eval|exec)\(|__name__\]|__dict__|__file__")


def digests_by_exercise(
    code: bytes, exercises: Collection[str], collected: Mapping[str, set[str]] | None = None
) -> dict[str, str]:
    """Digest, for each exercise, all of a file that could bear on it.

    That is every statement, apart from other exercises' definitions and the helpers that only
    they use. A file that cannot be taken apart so counts whole. `collected` has the exercises
    that pytest found for each top-level definition, which a decorator need not spell out.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError):
        body = []
    if not body or _FINDS_BY_NAME.search(code):
        return dict.fromkeys(exercises, digest(code))
    lines = code.splitlines()
    statements = [_Statement(node, lines) for node in body]
    for statement in statements:
        if collected and statement.name in collected:
            statement.exercises, statement.is_shared = collected[statement.name], False
    return {exercise: _digest_for(exercise, statements) for exercise in exercises}


class _Statement:
    """A top-level statement, with what it means for the exercises."""

    def __init__(self, node: ast.stmt, lines: list[bytes]) -> None:
        decorators: list[ast.expr] = getattr(node, "decorator_list", [])
        first = min([node.lineno, *(decorator.lineno for decorator in decorators)])
        self.code = b"\n".join(lines[first - 1 : node.end_lineno])
        self.words = set(re.findall(r"\w+", self.code.decode(errors="replace")))
        self.name = node.name if isinstance(node, _Definition) else ""
        self.exercises = _marked_for(node)
        is_helper = isinstance(node, ast.FunctionDef) and not decorators
        is_helper = is_helper and not _CALLED_BY_PYTEST.match(self.name)
        self.is_shared = not (self.exercises or is_helper)
        # A call in a decorator may draw from a generator that later checks draw from too.
        self.on_import = [ast.dump(call) for call in _calls_on_import(node)]


def _digest_for(exercise: str, statements: list[_Statement]) -> str:
    kept = {s for s in statements if s.is_shared or exercise in s.exercises}
    words = {word for s in statements for call in s.on_import for word in re.findall(r"\w+", call)}
    while True:
        words = words.union(*(statement.words for statement in kept))
        mentioned = {s for s in statements if s.name in words}
        if mentioned <= kept:
            break
        kept |= mentioned
    bearing = [s.code if s in kept else s.on_import for s in statements]
    return digest([part for part in bearing if part])


def _marked_for(node: ast.stmt) -> set[str]:
    """Name the exercises that a definition or its parts are marked for, if that is plain to see."""
    if not isinstance(node, _Definition) or not _marks_in(node.decorator_list):
        return set()
    looked_at = [node] if isinstance(node, ast.ClassDef) else node.decorator_list
    names = set()
    for mark in _marks_in(looked_at):
        match mark.args:
            case [ast.Constant(str(name))]:
                names.add(name)
            case _:
                return set()
    return names


def _marks_in(nodes: Sequence[ast.AST]) -> list[ast.Call]:
    return [call for call in _calls_in(nodes) if _last_name(call.func) in _MARKS]


def _calls_on_import(node: ast.stmt) -> list[ast.Call]:
    """List the calls that a definition makes as it is imported, apart from its marks."""
    calls = []
    if isinstance(node, ast.FunctionDef):
        calls = _calls_in([*node.decorator_list, node.args])
    elif isinstance(node, ast.ClassDef):
        plain = [inner for inner in node.body if not isinstance(inner, _Definition)]
        calls = _calls_in([*node.decorator_list, *node.bases, *plain])
        calls += [call for inner in node.body for call in _calls_on_import(inner)]
    return [call for call in calls if _last_name(call.func) not in (*_MARKS, *_INERT)]


def _calls_in(nodes: Sequence[ast.AST]) -> list[ast.Call]:
    return [inner for node in nodes for inner in ast.walk(node) if isinstance(inner, ast.Call)]


def _last_name(node: ast.expr) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))
