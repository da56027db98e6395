"""Reads `mistakes.py` and `alternatives.py`, and makes submissions of their entries."""

import ast
import copy
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.model.assignment import Assignment, Exercise
from autograder.source.nodes import Definition

_KEYWORDS = {"mistake": ("nudge", "same_as"), "alternative": ("style",)}


@dataclass(frozen=True)
class CatalogueEntry:
    """One mistake or alternative, with what its decorator and docstring say."""

    exercise: str
    definition: Definition
    says: str
    nudge: str = ""
    same_as: str = ""
    style: str = ""
    parts: tuple[str, ...] = ()  # what a mistake should cost; empty if it does not say

    @property
    def name(self) -> str:
        """Give the name of the entry's function or class."""
        return self.definition.name

    @property
    def id(self) -> str:
        """Give the id that results show. All the forms of one mistake share it."""
        return (self.same_as or self.name).replace("_", "-")


@dataclass(frozen=True)
class Catalogue:
    """The entries of one `mistakes.py` or `alternatives.py`, and the code that they share."""

    entries: list[CatalogueEntry]
    support: list[ast.stmt]  # the file's imports, constants and helpers
    spellings: dict[str, list[Definition]] = field(default_factory=dict)  # by exercise

    def submission(self, reference: str, entries: Iterable[CatalogueEntry]) -> str:
        """Give the reference's text, with these entries in place of their exercises."""
        replacements = {entry.exercise: entry for entry in entries}
        renaming = {entry.name: entry.exercise for entry in replacements.values()}
        kept = [
            node
            for node in ast.parse(reference).body
            if not (isinstance(node, Definition) and node.name in replacements)
        ]
        added: list[ast.stmt] = [_without_docstring(e.definition) for e in replacements.values()]
        # An entry may build on another, and on helpers; the rest would only be clutter.
        spare = self.support + [e.definition for e in self.entries if e.name not in renaming]
        needed = _needed(spare, added)
        tree = copy.deepcopy(ast.Module([*needed, *added], []))
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                node.id = renaming.get(node.id, node.id)
            elif isinstance(node, Definition):
                node.name = renaming.get(node.name, node.name)
        return "\n\n\n".join(map(ast.unparse, [*kept, *tree.body])) + "\n"

    def beside(self, reference: str, entries: Iterable[CatalogueEntry]) -> str:
        """Give the reference's text, followed by these entries under their own names."""
        wanted: list[ast.stmt] = [entry.definition for entry in entries]
        spare = self.support + [e.definition for e in self.entries if e.definition not in wanted]
        added = [*_needed(spare, wanted), *wanted]
        return "\n\n".join([reference, *map(ast.unparse, added)]) + "\n"


def read_source_file(path: Path) -> tuple[str, ast.Module]:
    """Give the text and syntax tree of a course's Python file, or say where it fails to parse."""
    text = read_text(path)
    try:
        return text, ast.parse(text)
    except SyntaxError as error:
        raise GraderError(f"{path}, line {error.lineno}: {error.msg}. Correct it.") from None


def read_catalogue(path: Path, assignment: Assignment) -> Catalogue:
    """Read a catalogue file. A file that is not there is an empty catalogue."""
    catalogue = Catalogue([], [])
    for node in read_source_file(path)[1].body if path.exists() else []:
        where = f"{path}, line {node.lineno}"
        entry = _entry(node, where, assignment) if isinstance(node, Definition) else None
        if entry:
            earlier = {other.name: other for other in catalogue.entries}
            if entry.name in earlier or entry.name in assignment.exercises:
                raise GraderError(f"{where}: `{entry.name}` is taken. Give it a name of its own.")
            if entry.same_as and entry.same_as not in earlier:
                raise GraderError(f"{where}: make `same_as` the name of an earlier entry.")
            first = earlier.get(entry.same_as)
            catalogue.entries.append(_another_form(entry, first) if first else entry)
        elif isinstance(node, Definition) and (exercise := _spelt(node, where, assignment)):
            catalogue.spellings.setdefault(exercise, []).append(node)
        elif not _is_scaffolding(node, assignment.name):
            catalogue.support.append(node)
    return catalogue


def _entry(node: Definition, where: str, assignment: Assignment) -> CatalogueEntry | None:
    for decorator in node.decorator_list:
        match decorator:
            case ast.Call(ast.Name(kind), args, keywords) if kind in _KEYWORDS:
                exercise = _exercise(args, where, assignment)
                values = {keyword.arg or "": keyword.value for keyword in keywords}
                part = values.pop("part", None) if kind == "mistake" else None
                parts = _parts(part, assignment.exercises[exercise], where) if part else ()
                given = {name: _text(value) for name, value in values.items()}
                if not any(given.values()) or given.keys() - _KEYWORDS[kind]:
                    fix = f'@{kind}("{exercise}", {_KEYWORDS[kind][0]}="...")'
                    raise GraderError(f"{where}: write {fix}, with the text in place.")
                says = " ".join((ast.get_docstring(node) or "").split())
                if given.get("nudge") and not given.get("same_as") and not says:
                    raise GraderError(f"{where}: add a docstring that says what the mistake is.")
                node.decorator_list.remove(decorator)
                return CatalogueEntry(exercise, node, says, parts=parts, **given)
    return None


def _spelt(node: Definition, where: str, assignment: Assignment) -> str | None:
    """Give the exercise of which a definition is marked as a right spelling, if it is."""
    for decorator in node.decorator_list:
        match decorator:
            case ast.Call(ast.Name("spelling"), args):
                node.decorator_list.remove(decorator)
                return _exercise(args, where, assignment)
    return None


def _exercise(args: list[ast.expr], where: str, assignment: Assignment) -> str:
    exercise = _text(args[0]) if len(args) == 1 else ""
    if exercise not in assignment.exercises:
        known = ", ".join(assignment.exercises)
        if exercise:
            raise GraderError(
                f"{where}: `{exercise}` is not an exercise. Name one of {known}, "
                "or delete the entry."
            )
        raise GraderError(f"{where}: name one of the exercises first: {known}.")
    return exercise


def _parts(value: ast.expr, exercise: Exercise, where: str) -> tuple[str, ...]:
    if not exercise.parts:
        raise GraderError(
            f"{where}: `{exercise.name}` has no parts in assignment.toml. Remove `part=`."
        )
    items = value.elts if isinstance(value, ast.List | ast.Tuple | ast.Set) else [value]
    for item in items or [value]:
        if _text(item) not in exercise.parts:
            known = ", ".join(f'"{name}"' for name in exercise.parts)
            raise GraderError(
                f"{where}: {ast.unparse(item)} is not a part of `{exercise.name}`. "
                f"Give `part=` one of {known}, or a list of them, with the text in place."
            )
    return tuple(map(_text, items))


def _another_form(entry: CatalogueEntry, first: CatalogueEntry) -> CatalogueEntry:
    return replace(
        entry,
        says=entry.says or first.says,
        nudge=entry.nudge or first.nudge,
        same_as=first.same_as or first.name,
        parts=entry.parts or (first.parts if first.exercise == entry.exercise else ()),
    )


def _text(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _is_scaffolding(node: ast.stmt, reference_module: str) -> bool:
    """Say whether a statement only makes the file valid Python, and is no part of an entry."""
    if isinstance(node, ast.ImportFrom):
        return node.module in (reference_module, "autograder.checks.catalogue")
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _without_docstring(node: Definition) -> Definition:
    bare = copy.copy(node)
    bare.body = (node.body[1:] or [ast.Pass()]) if ast.get_docstring(node) else node.body
    return bare


def _needed(spare: list[ast.stmt], users: list[ast.stmt]) -> list[ast.stmt]:
    """Give `spare` without the definitions that `users` never mention, however indirectly."""
    kept = {node for node in spare if not isinstance(node, Definition)}
    new = [*kept, *users]
    while new:
        walked = (inner for node in new for inner in ast.walk(node))
        mentioned = {node.id for node in walked if isinstance(node, ast.Name)}
        more = (n for n in spare if isinstance(n, Definition) and n.name in mentioned)
        new = [node for node in more if node not in kept]
        kept.update(new)
    return [node for node in spare if node in kept]
