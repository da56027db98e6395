"""Brings exercises to the top level from under `if __name__ == "__main__":`, or out of a class.

Every line keeps its number, and nothing that is written at top level is replaced.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from autograder.base.wording import listed
from autograder.intake.stub import Stub, parameters_of
from autograder.model.work import SourceFile, Work
from autograder.source.edits import commented_out, with_lines
from autograder.source.nodes import Definition, bound_by, lines_of
from autograder.source.program import CompiledWork
from autograder.source.scanning import assigned_on, blanked, code_only
from autograder.source.statements import parsed, written_definitions

_GUARD = re.compile(r"""if\W+(?:__name__\W+__main__|__main__\W+__name__)\W*:\s*(?:#.*)?""")
_UNDER_A_GUARD = 'under `if __name__ == "__main__":`'
_AT_THE_MARGIN = re.compile(r"[^\s#)\]}]")
_MARKS_A_METHOD = ("staticmethod", "classmethod")
_OWNERS = ("self", "cls")
# Past these a file is no attempt at the exercises, and the search would take quadratic time.
_MAX_BLOCKS = 20
_MAX_NESTED = 200
_MAX_CHARACTERS = 200_000
_LONGEST_DEFINITION = 10_000
_NESTED = re.compile(r"(?m)^([ \t]++)(?:def|class)[ \t]++(\w++)([^:]{0,300}+)")


def lifted(source: SourceFile, stub: Stub, notes: list[str]) -> SourceFile:
    """Unwrap each block that holds an exercise which is missing at top level."""
    if len(source.text) > _MAX_CHARACTERS:
        return source
    for block in [*_blocks(source, "def ")][:_MAX_BLOCKS]:
        lines = source.text.split("\n")
        header = lines[block.start - 1]
        if _GUARD.fullmatch(header):
            new, where = _unwrapped(source, block, "#"), _UNDER_A_GUARD
        elif header.startswith("class"):
            new, where = _out_of_class(source, block, stub), "inside a class"
        else:
            new, where = _unwrapped(source, block, None), "indented"
        before = stub.answers_in(source.text)
        if found := [name for name in stub.answers_in(new.text) if name not in before]:
            notes.append(_found(source, block, found, where))
            source = without_repeats(new, [block], stub)
    return source


def variables_lifted(source: SourceFile, stub: Stub, notes: list[str]) -> SourceFile:
    """Unwrap each guard that assigns an exercise which is assigned nowhere else."""
    for block in [*_blocks(source, "=")][:_MAX_BLOCKS]:
        lines = source.text.split("\n")
        if not _GUARD.fullmatch(lines[block.start - 1]):
            continue
        inside = assigned_on("\n".join(lines[block.start : block.stop - 1]))
        outside = assigned_on(commented_out(source, [block]).text)
        if found := sorted(stub.variables & inside - outside):
            notes.append(_found(source, block, found, _UNDER_A_GUARD))
            source = _unwrapped(source, block, "#")
    return source


def variables_in_main(source: SourceFile, stub: Stub) -> dict[str, int]:
    """Give the line of `def main`, for each exercise that is a variable of that function's."""
    functions = (n for n in parsed(source, stub.exercises) if isinstance(n, ast.FunctionDef))
    mains = [node for node in functions if node.name == "main"]
    return {
        n: m.lineno for m in mains for s in m.body for n in sorted(bound_by(s) & stub.variables)
    }


def _found(source: SourceFile, block: range, names: list[str], where: str) -> str:
    return (
        f"{source.label(block.start)}: found {listed(names)} {where}, and graded "
        "that code as if it were at top level."
    )


def without_repeats(source: SourceFile, added: list[range], stub: Stub) -> SourceFile:
    """Drop each definition in the `added` lines whose name is written outside them too."""
    own = {number for span in added for number in span}
    written = {n.name for n in written_definitions(source, stub.exercises) if n.lineno not in own}
    nodes = (node for node in parsed(source, stub.exercises) if isinstance(node, Definition))
    repeats = [node for node in nodes if node.lineno in own and node.name in written]
    return commented_out(source, map(lines_of, repeats))


def _blocks(source: SourceFile, holding: str) -> Iterator[range]:
    """Give the lines of each guard and class, and of a file that is indented from its start."""
    lines, code = source.text.split("\n"), blanked(source.text).split("\n")
    margin = {number for number, line in enumerate(code, 1) if _AT_THE_MARGIN.match(line)}
    starts = sorted(margin | {first for first, _ in source.cells} | {1})
    for start, stop in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
        header = lines[start - 1]
        may_wrap = start not in margin or _GUARD.fullmatch(header) or header.startswith("class ")
        if may_wrap and any(holding in line for line in code[start - 1 : stop - 1]):
            yield range(start, stop)


def _unwrapped(source: SourceFile, block: range, header: str | None) -> SourceFile:
    """Move a block to the left margin.

    With a `header`, the block's first line is not part of its body. The header goes in front of
    that line, and ends in a `#` that makes it a comment.
    """
    lines = source.text.split("\n")
    body = block[1:] if header else block
    text = "\n".join(lines[body.start - 1 : body.stop - 1])
    code = blanked(text).split("\n")
    indents = (re.match(r"([ \t]*+)[^#]", line) for line in code)
    margin = next((found[1] for found in indents if found), "")
    for number, line in zip(body, code, strict=False):
        if line.startswith(margin):  # a line in a string does not
            lines[number - 1] = lines[number - 1].removeprefix(margin)
    if header:
        lines[block.start - 1] = f"{header} {lines[block.start - 1]}"
    return with_lines(source, lines)


def _out_of_class(source: SourceFile, block: range, stub: Stub) -> SourceFile:
    """Make the module stand for the instance, so that `self.cost` is the exercise `cost`."""
    wrapper = next((n for n in parsed(source, stub.exercises) if n.lineno == block.start), None)
    if not isinstance(wrapper, ast.ClassDef) or not _is_only_a_wrapper(wrapper, stub):
        return source
    lines = source.text.split("\n")
    methods = [node for node in wrapper.body if isinstance(node, ast.FunctionDef)]
    others = {node.name for node in written_definitions(source, stub.exercises)}
    used = CompiledWork(Work(source), stub.exercises).reach(stub.answers_in(source.text))
    if wrapper.name in used or any(method.name in others for method in methods):
        return source
    for method in methods:
        for decorator in method.decorator_list:
            lines[decorator.lineno - 1] = ""
        if _has_owner(method):
            number = method.args.args[0].lineno
            lines[number - 1] = re.sub(r"\b(self|cls)\b[^,)]*,? *", "", lines[number - 1], count=1)
    module = f'self = cls = {wrapper.name} = __import__("sys").modules[__name__]  #'
    new = _unwrapped(with_lines(source, lines), block, module)
    has_start = any(method.name == "__init__" for method in methods)
    return replace(new, text=new.text + "\n__init__()\n") if has_start else new


def _is_only_a_wrapper(node: ast.ClassDef, stub: Stub) -> bool:
    """Say whether a class's methods are the exercises as they were set, apart from `self`."""
    if node.name in stub.classes or node.decorator_list or node.body[0].lineno == node.lineno:
        return False
    if any(getattr(base, "id", "") != "object" for base in node.bases):
        return False
    for method in node.body:
        if not isinstance(method, ast.FunctionDef):
            continue
        if any(getattr(mark, "id", "") not in _MARKS_A_METHOD for mark in method.decorator_list):
            return False
        takes = len(parameters_of(method)) - _has_owner(method)
        needs = takes - len(method.args.defaults)
        given = [] if method.name == "__init__" else stub.parameters.get(method.name)
        if given is not None and not needs <= len(given) <= takes:
            return False
    return True


def _has_owner(method: ast.FunctionDef) -> bool:
    return not method.args.posonlyargs and any(a.arg in _OWNERS for a in method.args.args[:1])


def nested_exercises(source: SourceFile, stub: Stub) -> dict[str, int]:
    """Give the line of each indented definition that seems to be a missing exercise."""
    written = stub.answers_in(source.text)
    code = blanked(source.text)
    found: dict[str, int] = {}
    matches = (match for match in _NESTED.finditer(code) if match[2] in stub.exercises)
    for match in islice(matches, _MAX_NESTED):
        indent, name, header = match.groups()
        if name in (*written, *found, *stub.inner_names):
            continue
        # Beside other work, it may well be a helper that happens to have the name.
        if written and not _begins_as_given(header, stub.parameters.get(name, [])):
            continue
        rest = source.text[match.start() : match.start() + _LONGEST_DEFINITION]
        if name in stub.answers_in(re.sub(f"(?m)^{indent}", "", rest)):
            found[name] = code.count("\n", 0, match.start()) + 1
    return found


def _begins_as_given(header: str, parameters: list[str]) -> bool:
    names = [word for word in re.findall(r"\w+", code_only(header)) if word not in _OWNERS]
    return names[:1] == parameters[:1]
