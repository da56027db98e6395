"""The reference solution: which of its lines are the answer, and the stub that is left without."""

import ast
import io
import re
import textwrap
import tokenize
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.course.directory import AssignmentFiles
from autograder.model.assignment import UNANSWERED, Assignment, Question
from autograder.source.catalogue import read_source_file
from autograder.source.nodes import Definition

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
TODO = "# TODO: replace the next line with your code."

_MARKER = re.compile(r"#+\s*(BEGIN|END)[\s_-]*SOLUTION\b", re.IGNORECASE)


@dataclass(frozen=True)
class Region:
    """The code between one pair of solution markers."""

    first: int  # the lines of its two markers
    last: int
    statements: list[ast.stmt]
    scopes: tuple[Definition, ...]  # the definitions round it, outermost first


@dataclass(frozen=True)
class Reference:
    """A reference solution, parsed, with its marked regions."""

    text: str
    tree: ast.Module
    regions: list[Region]

    def stub(self) -> str:
        """Give the source with a TODO in place of each answer."""
        return self._filled(lambda function: [TODO, "raise NotImplementedError"])

    def answering(self, statement: str) -> str:
        """Give the stub as a student would leave it who wrote `statement` at every TODO."""
        return self._filled(lambda function: ["pass" if function == "__init__" else statement])

    def _filled(self, body: Callable[[str], list[str]]) -> str:
        lines = self.text.split("\n")
        for region in reversed(self.regions):
            start, stop = region.first - 1, region.last
            if not region.scopes:
                while stop < len(lines) and not lines[stop].strip():
                    stop += 1
                lines[start:stop] = []
                continue
            scope, opening = region.scopes[-1], region.statements[0]
            indent = lines[opening.lineno - 1][: opening.col_offset]
            if isinstance(scope, ast.ClassDef):
                new = ["# TODO: add what this class needs.", "pass"]
            else:
                new = body(scope.name)
                # A formatter puts a blank line above a nested function, which is now gone.
                while not lines[start - 1].strip():
                    start -= 1
            lines[start:stop] = [indent + line for line in new]
        return "\n".join(lines).strip("\n") + "\n"


def stub_text(files: AssignmentFiles, assignment: Assignment) -> str:
    """Give the file that students start from. A reference with an unmarked answer is refused."""
    reference = read_reference(files.reference)
    for name in assignment.exercises:
        _require_marked(reference, name, files.reference)
    return "\n\n".join([reference.stub(), *map(_answer_space, assignment.questions.values())])


def _answer_space(question: Question) -> str:
    paragraphs = question.prompt.strip().splitlines()
    comment = [f"# {line}" for text in paragraphs for line in textwrap.wrap(text, 88)]
    return "\n".join([*comment, f'{question.name} = r"""', UNANSWERED, '"""\n'])


def read_reference(path: Path) -> Reference:
    """Read a reference solution, and check its markers."""
    text, tree = read_source_file(path)
    regions = [_region(tree, *pair, path) for pair in _marker_pairs(text, path)]
    reference = Reference(text, tree, regions)
    try:
        ast.parse(reference.stub())
    except SyntaxError as error:
        raise GraderError(
            f"{path}: without its solutions it is not valid Python ({error.msg}). "
            "Put each pair of markers round whole statements."
        ) from None
    return reference


def _marker_pairs(text: str, path: Path) -> Iterator[tuple[int, int]]:
    opened = 0
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        marker = _MARKER.match(token.string)
        if token.type != tokenize.COMMENT or not marker:
            continue
        line, begins = token.start[0], marker[1].upper() == "BEGIN"
        if token.line[: token.start[1]].strip():
            raise GraderError(f"{path}, line {line}: put the marker on a line of its own.")
        if begins and opened:
            break
        if not begins and not opened:
            raise GraderError(f"{path}, line {line}: `{END}` closes nothing. Add `{BEGIN}` above.")
        if not begins:
            yield opened, line
        opened = line if begins else 0
    if opened:
        raise GraderError(f"{path}, line {opened}: `{BEGIN}` is never closed. Add `{END}`.")


def _region(tree: ast.Module, first: int, last: int, path: Path) -> Region:
    parent: ast.AST = tree
    scopes: list[Definition] = []
    while True:
        touched = [n for n in _blocks(parent) if _top(n) < last and (n.end_lineno or 0) > first]
        if len(touched) != 1 or _top(touched[0]) > first:
            break
        parent = touched[0]
        scopes += [parent] if isinstance(parent, Definition) else []
    if not touched or any(_top(n) < first or (n.end_lineno or 0) > last for n in touched):
        raise GraderError(
            f"{path}, lines {first} to {last}: put the markers round one or more whole "
            "statements, all in the same block."
        )
    return Region(first, last, touched, tuple(scopes))


def _blocks(node: ast.AST) -> Iterator[ast.stmt]:
    """Give the statements directly under `node`, including those of `except` and `case` clauses."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        elif isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from _blocks(child)


def _top(node: ast.stmt) -> int:
    return min(inner.lineno for inner in (node, *getattr(node, "decorator_list", ())))


def _require_marked(reference: Reference, name: str, path: Path) -> None:
    found = [n for n in reference.tree.body if isinstance(n, Definition) and n.name == name]
    if not found:
        raise GraderError(
            f"{path} has no top-level `def {name}` or `class {name}`. "
            "Add it, or take it out of assignment.toml."
        )
    for node in found:
        if not any(node in region.scopes for region in reference.regions):
            raise GraderError(
                f"{path}, line {node.lineno}: `{name}` has no solution markers inside it. "
                f"Below its docstring, put the answer between `{BEGIN}` and `{END}`."
            )
