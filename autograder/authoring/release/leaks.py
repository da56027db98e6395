"""Finds private text in files that students will get."""

import ast
import contextlib
import html
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.authoring.reference import Reference, read_references
from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.base.tomlfile import read_toml
from autograder.course.directory import SEED_FILE, AssignmentFiles, Course
from autograder.model.assignment import Assignment
from autograder.source.catalogue import read_source_file
from autograder.source.nodes import Definition

# Lengths in tokens, below which two authors may well write the same code by chance.
_WHOLE_ANSWER = 6
_FORMULA = 9
_ANY_CODE = 20
_SHORTEST_SEED = 8  # in characters

_TOKEN = re.compile(r"\w+|\S")
_WORD = re.compile(r"[^\W\d]\w*")
_COMMENT = re.compile(r"#.*")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_LAYOUT = re.compile(r"[\s#\\,()]+")  # all that a formatter, or commenting out, may change
_NO_ANSWER = ast.Import | ast.ImportFrom | ast.Raise
_COMPUTING = ast.BinOp | ast.Compare | ast.comprehension | ast.Return | ast.AugAssign


@dataclass(frozen=True)
class Leak:
    """A piece of private text that was found in a public file."""

    path: str
    what: str
    source: str  # "solutions/stats/stats.py, line 9"

    def __str__(self) -> str:
        return (
            f"{self.path} holds {self.what} ({self.source}). Take it out, or write it another way."
        )


@dataclass(frozen=True)
class _Secret:
    what: str
    path: Path
    line: int
    code: str


class _Text:
    """Text to search for code in, however that code is laid out."""

    def __init__(self, text: str) -> None:
        views = {text, _COMMENT.sub("", text), html.unescape(_TAG.sub("", text))}
        self._views = [_squeezed(view) for view in views]
        self._words = {word for view in views for word in set(_WORD.findall(view))}

    def holds(self, code: str) -> bool:
        # The first test is what keeps a large data file quick.
        if not self._words.issuperset(_WORD.findall(code)):
            return False
        return any(_squeezed(code) in view for view in self._views)


def find_leaks(course: Course, name: str, contents: Mapping[str, bytes]) -> list[Leak]:
    """Find solutions, hidden checks or the seed in what would go to students.

    `contents` holds the files of assignment `name`, by path.
    """
    secrets = list(_own_secrets(course, name))
    for other in sorted({*course.assignment_names()} - {name}):
        # One that is half written must not hold this one up.
        with contextlib.suppress(GraderError):
            if not course.assignment(other).imported:
                secrets += _secrets(course.files(other), course.assignment(other))
    seed, leaks = str(course.settings.seed), []
    for path, data in contents.items():
        text = _readable(path, data)
        if len(seed) >= _SHORTEST_SEED and seed in text:
            leaks.append(Leak(path, "the course's secret seed", _seed_source(course)))
        searched, told = _Text(text), set()
        for secret in secrets:
            if secret.path not in told and searched.holds(secret.code):
                told.add(secret.path)
                source = secret.path.relative_to(course.root).as_posix()
                source += f", line {secret.line}" if secret.line else ""
                leaks.append(Leak(path, secret.what, source))
    return leaks


def _own_secrets(course: Course, name: str) -> Iterator[_Secret]:
    assignment, files = course.assignment(name), course.files(name)
    if not assignment.imported:
        yield from _secrets(files, assignment)
        return
    from autograder.authoring.importing.formats import importer_of

    # What the stub gives away on purpose is no secret.
    stubs = (_readable(path, (files.public / path).read_bytes()) for path in assignment.handed_in)
    given = _Text("\n".join(stubs))
    for place, text in importer_of(assignment).secrets(files, assignment).items():
        code = _COMMENT.sub("", text)
        if _size(code) >= _ANY_CODE and not given.holds(code):
            yield _Secret("a solution or a hidden test", files.private / place, 0, code)


def _seed_source(course: Course) -> str:
    return "course.toml" if "seed" in read_toml(course.root / "course.toml") else SEED_FILE


def _readable(path: str, data: bytes) -> str:
    text = data.decode("utf-8-sig", errors="replace")
    if path.lower().endswith((".ipynb", ".json")):
        with contextlib.suppress(ValueError):
            return "\n".join(_strings(json.loads(text)))
    return text


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _strings(item)
    else:
        yield str(value)


def _squeezed(text: str) -> str:
    return _LAYOUT.sub("", text).replace("'", '"')


def _size(code: str) -> int:
    return len(_TOKEN.findall(code))


def _secrets(files: AssignmentFiles, assignment: Assignment) -> Iterator[_Secret]:
    for name, reference in read_references(files, assignment).items():
        yield from _solutions(reference, files.private / name)
    if files.hidden_suite.exists():
        for path in _hidden_modules(files, assignment):
            yield from _hidden_checks(path, files)
    for path, what in ((files.mistakes, "a mistake's code"), (files.alternatives, "solution text")):
        if path.exists():
            yield from _catalogue_entries(path, what)


def _catalogue_entries(path: Path, what: str) -> Iterator[_Secret]:
    text, tree = read_source_file(path)
    lines = text.split("\n")
    for node in tree.body:
        if isinstance(node, Definition) and node.decorator_list:
            yield _Secret(what, path, node.lineno, _code(lines, node, node))
            yield from _long_body(what, path, lines, node)


def _solutions(reference: Reference, path: Path) -> Iterator[_Secret]:
    lines = reference.text.split("\n")
    # Code that the stub gives away on purpose is no secret where a solution repeats it.
    given = {ast.dump(n) for n in ast.walk(ast.parse(reference.stub())) if isinstance(n, ast.stmt)}
    for region in reference.regions:
        statements = [s for s in region.statements if not isinstance(s, _NO_ANSWER)]
        if not all(ast.dump(statement) in given for statement in statements):
            whole = _code(lines, statements[0], statements[-1])
            if _size(whole) >= _WHOLE_ANSWER:
                yield _Secret("solution text", path, statements[0].lineno, whole)
        for node in (inner for statement in statements for inner in ast.walk(statement)):
            if isinstance(node, ast.stmt) and not isinstance(node, _NO_ANSWER):
                shown = node.value or node if isinstance(node, ast.Return) else node
                code = _COMMENT.sub("", _segment(lines, shown))
                # `start = np.zeros(X.shape[1])` is long, but tells nothing.
                computes = any(isinstance(inner, _COMPUTING) for inner in ast.walk(node))
                shortest = _FORMULA if computes else _ANY_CODE
                if _size(code) >= shortest and ast.dump(node) not in given:
                    yield _Secret("solution text", path, node.lineno, code)


def _segment(lines: list[str], node: ast.stmt | ast.expr) -> str:
    """Give a node's text. `ast.get_source_segment` would split the whole file each time."""
    own = [line.encode() for line in lines[node.lineno - 1 : node.end_lineno]]
    own[-1] = own[-1][: node.end_col_offset]
    return b"\n".join(own)[node.col_offset :].decode()


def _hidden_modules(files: AssignmentFiles, assignment: Assignment) -> list[Path]:
    """List the hidden suite, and the modules beside it that it imports, directly or not."""
    found, solution = [files.hidden_suite], [files.private / name for name in assignment.handed_in]
    for path in found:
        for node in ast.walk(read_source_file(path)[1]):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom) and node.module:
                names = [node.module]
            for module in (files.private / f"{name}.py" for name in names):
                if module.is_file() and module not in (*found, *solution):
                    found.append(module)
    return found


def _hidden_checks(path: Path, files: AssignmentFiles) -> Iterator[_Secret]:
    """Give the secrets of a hidden module. The two suites may share helpers, but no whole check."""
    what = "a hidden check"
    text, tree = read_source_file(path)
    lines = text.split("\n")
    public = _Text(read_text(files.public_suite))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            top = node.decorator_list[0] if node.decorator_list else node
            yield _Secret(what, path, node.lineno, _code(lines, top, node))
        if isinstance(node, ast.FunctionDef):
            yield from (s for s in _long_body(what, path, lines, node) if not public.holds(s.code))


def _long_body(what: str, path: Path, lines: list[str], node: Definition) -> list[_Secret]:
    """Give the code below a definition's docstring as a secret, if it is long enough to be one."""
    body = node.body[bool(ast.get_docstring(node)) :] or node.body
    code = _code(lines, body[0], body[-1])
    return [_Secret(what, path, body[0].lineno, code)] if _size(code) >= _ANY_CODE else []


def _code(lines: list[str], first: ast.stmt | ast.expr, last: ast.stmt) -> str:
    return _COMMENT.sub("", "\n".join(lines[first.lineno - 1 : last.end_lineno]))
