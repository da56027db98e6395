"""The reference solution: which of its lines are the answer, and the stub that is left without."""

import ast
import io
import re
import textwrap
import tokenize
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.course.directory import AssignmentFiles
from autograder.model.assignment import UNANSWERED, Assignment, Exercise, ExerciseKind, Question
from autograder.source.catalogue import read_source_file
from autograder.source.nodes import Definition, Import, assigned_by, bound_by, called_on

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
TODO = "# TODO: replace the next line with your code."
_WRITE_HERE = "# TODO: write your code here."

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
    variables: tuple[str, ...] = ()  # the exercises in it that are variables
    is_script: bool = False

    def stub(self) -> str:
        """Give the source with a TODO in place of each answer."""
        return self._filled(lambda function: [TODO, "raise NotImplementedError"], "...")

    def answering(self, statement: str) -> str:
        """Give the stub as a student would leave it who wrote `statement` at every TODO."""
        # Any constant could be a variable's right value, so those get None.
        return self._filled(
            lambda name: ["pass" if name in ("", "__init__") else statement], "None"
        )

    def made_in(self, region: Region) -> list[str]:
        """Name the variables that a region at top level assigns to or changes."""
        made = {name for s in region.statements for name in assigned_by(s) | called_on(s)}
        return [] if region.scopes else [name for name in self.variables if name in made]

    def _at_top_level(self, region: Region, script: list[str], value: str) -> list[str]:
        """Give the lines that stand for a region outside any definition. Helpers leave none."""
        bound = {name for statement in region.statements for name in bound_by(statement)}
        if made := self.made_in(region):
            blanks = [f"{name} = {value}" for name in made if name in bound]
            todo = TODO.replace("line", "lines") if len(blanks) > 1 else TODO
            return [todo, *blanks] if blanks else [_WRITE_HERE, "pass"]
        if self.is_script and not all(
            isinstance(s, Definition | Import) for s in region.statements
        ):
            return script
        return ["pass"] if region.statements[0].col_offset else []

    def _filled(self, body: Callable[[str], list[str]], value: str) -> str:
        lines = self.text.split("\n")
        for region in reversed(self.regions):
            start, stop = region.first - 1, region.last
            opening = region.statements[0]
            indent = lines[opening.lineno - 1][: opening.col_offset]
            if not region.scopes:
                new = self._at_top_level(region, body(""), value)
                while not new and stop < len(lines) and not lines[stop].strip():
                    stop += 1
            elif isinstance(region.scopes[-1], ast.ClassDef):
                new = ["# TODO: add what this class needs.", "pass"]
            else:
                new = body(region.scopes[-1].name)
                # A formatter puts a blank line above a nested function, which is now gone.
                while not lines[start - 1].strip():
                    start -= 1
            lines[start:stop] = [indent + line for line in new]
        text = "\n".join(lines).strip("\n")
        return text and text + "\n"


def read_references(files: AssignmentFiles, assignment: Assignment) -> dict[str, Reference]:
    """Read each file of the reference, by the path under which students hand it in."""

    def held_in(path: str, kind: ExerciseKind) -> tuple[str, ...]:
        return tuple(name for name in assignment.of_kind(kind) if assignment.file_of(name) == path)

    return {
        path: replace(
            read_reference(files.private / path),
            variables=held_in(path, ExerciseKind.VARIABLE),
            is_script=bool(held_in(path, ExerciseKind.SCRIPT)),
        )
        for path in assignment.handed_in
    }


def stub_texts(files: AssignmentFiles, assignment: Assignment) -> dict[str, str]:
    """Give the files that students start from, by path. An unmarked answer is refused."""
    references = read_references(files, assignment)
    for name, exercise in assignment.exercises.items():
        path = assignment.file_of(name)
        _require_marked(references[path], exercise, files.private / path)
    stubs = {path: reference.stub() for path, reference in references.items()}
    first, spaces = assignment.handed_in[0], map(_answer_space, assignment.questions.values())
    return stubs | {first: "\n\n".join([stubs[first], *spaces])}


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


def _require_marked(reference: Reference, exercise: Exercise, path: Path) -> None:
    name = exercise.name
    if exercise.kind is not ExerciseKind.DEFINITION:
        is_script = exercise.kind is ExerciseKind.SCRIPT
        if not any(is_script or name in reference.made_in(r) for r in reference.regions):
            raise GraderError(
                f"{path} gives `{name}` away. Put the lines that make it between `{BEGIN}` "
                f"and `{END}`."
            )
        return
    found = [n for n in reference.tree.body if isinstance(n, Definition) and n.name == name]
    if not found:
        raise GraderError(
            f"{path} has no top-level `def {name}`, `class {name}` or `{name} = ...`. "
            "Add it, or take it out of assignment.toml. For a script, give the key `script` there."
        )
    for node in found:
        if not any(node in region.scopes for region in reference.regions):
            raise GraderError(
                f"{path}, line {node.lineno}: `{name}` has no solution markers inside it. "
                f"Below its docstring, put the answer between `{BEGIN}` and `{END}`."
            )
