"""The reference of a native assignment, as a work: read, imported, or with some code replaced."""

import ast
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from autograder.base.errors import GraderError
from autograder.intake.module_files import work_of
from autograder.judge.layout import home_of, imported_sources
from autograder.model.assignment import Assignment, ExerciseKind
from autograder.model.work import SourceFile, Work
from autograder.sandbox.guest.modules_by_hand import attribute_owner, install_modules
from autograder.source.catalogue import Catalogue, CatalogueEntry, read_source_file
from autograder.source.nodes import Definition, Import, assigned_by, bound_by, called_on


def read_solution(folder: Path, assignment: Assignment) -> Work:
    """Read the reference from an assignment's private folder."""
    return work_of({path: read_source_file(folder / path)[0] for path in assignment.handed_in})


def with_text(work: Work, path: str, text: str) -> Work:
    """Give a copy of a work in which one file has another text."""
    main, *helpers = (
        replace(source, text=text) if source.name == path else source
        for source in (work.main, *work.helpers)
    )
    return replace(work, main=main, helpers=tuple(helpers))


def import_solution(work: Work, assignment: Assignment, public: Path, private: Path) -> ModuleType:
    """Import the reference here, and give a module that has what `student` has."""
    sys.path.append(str(public))
    os.chdir(public)  # it finds the assignment's files where a student's module would
    sources = [*work.helpers, work.main]
    modules = install_modules([(source.name, [source.module]) for source in sources])
    for source in imported_sources(sources, assignment):
        path = private / source.name
        try:
            exec(compile(source.text, path, "exec"), vars(modules[sources.index(source)]))
        except Exception as error:
            raise GraderError(f"{path} fails on import with {error!r}. Correct it.") from None
    whole = modules[-1]
    if assignment.modules:
        whole = ModuleType(assignment.name)
        for name in {name for module in modules for name in vars(module) if name[:2] != "__"}:
            setattr(whole, name, getattr(attribute_owner(name, modules), name))
    for name, exercise in assignment.exercises.items():
        if exercise.kind is ExerciseKind.SCRIPT:
            continue
        home = home_of(name, sources, assignment)
        value = vars(modules[home]).get(name, ...)
        if value is ... or (exercise.kind is ExerciseKind.DEFINITION and not callable(value)):
            path = private / sources[home].name
            raise GraderError(f"{path} does not define `{name}`. Add it, or unlist it.")
        setattr(whole, name, value)
    return whole


def with_entries(
    work: Work, assignment: Assignment, catalogue: Catalogue, entries: Iterable[CatalogueEntry]
) -> Work:
    """Give the reference with these mistakes or alternatives in place of their exercises."""
    entries = list(entries)
    if assignment.has_only_definitions:
        return with_text(work, work.main.name, catalogue.submission(work.main.text, entries))
    sources = [*work.helpers, work.main]
    for source in sources:
        own = [entry for entry in entries if assignment.file_of(entry.exercise) == source.name]
        body = ast.parse(source.text).body
        for entry in own:
            body = _spliced(body, _code_of(entry, catalogue, source, sources), entry, assignment)
        if own:
            work = with_text(work, source.name, "\n\n\n".join(map(ast.unparse, body)) + "\n")
    return work


def _code_of(
    entry: CatalogueEntry, catalogue: Catalogue, home: SourceFile, sources: list[SourceFile]
) -> list[ast.stmt]:
    """Give an entry's definition last, after what it needs from its file."""
    body = ast.parse(catalogue.submission("", [entry])).body
    used = {node.id for part in body for node in ast.walk(part) if isinstance(node, ast.Name)}
    modules = {source.module for source in sources}

    def is_needed(node: ast.stmt) -> bool:
        if not isinstance(node, ast.ImportFrom) or node.module not in modules:
            return True
        return node.module != home.module and bool(bound_by(node) & used)

    return list(filter(is_needed, body))


def _spliced(
    body: list[ast.stmt], code: list[ast.stmt], entry: CatalogueEntry, assignment: Assignment
) -> list[ast.stmt]:
    """Put an entry's code where its exercise is, so that later statements use it."""
    name, kind = entry.exercise, assignment.exercises[entry.exercise].kind
    places = [at for at, node in enumerate(body) if name in bound_by(node)]
    if kind is ExerciseKind.DEFINITION:
        return [*body[: places[-1]], *code, *body[places[-1] + 1 :]]
    assert isinstance(code[-1], Definition)
    code[-1].name = entry.name
    if kind is ExerciseKind.SCRIPT:
        start = ast.parse(f"if __name__ == '__main__': {entry.name}()").body
        return [*filter(_does_no_work, body), *code, *start]
    last = places[-1]
    for at, node in enumerate(body[last + 1 :], last + 1):
        if bound_by(node) & assignment.exercises.keys():
            break
        if name in assigned_by(node) | called_on(node):
            last = at
    return [
        *body[: last + 1],
        *code,
        *ast.parse(f"{name} = {entry.name}()").body,
        *body[last + 1 :],
    ]


def _does_no_work(node: ast.stmt) -> bool:
    """Say whether a script's statement is an import, a definition or a constant."""
    if isinstance(node, ast.Assign):
        return not any(isinstance(part, ast.Call | ast.Name) for part in ast.walk(node.value))
    return isinstance(node, Definition | Import)
