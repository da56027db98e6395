"""Learns from an assignment's reference what each exercise is, and which file holds it."""

import ast
import re
import symtable
import warnings
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.model.assignment import Assignment, Exercise, ExerciseKind


def as_in_reference(assignment: Assignment, folder: Path) -> Assignment:
    """Complete an assignment from its reference in `folder`. `grader build` reports a bad one.

    A library that the reference imports is allowed, since students could not do without it.
    """
    paths = [path for path in assignment.handed_in if (folder / path).is_file()]
    texts = {path: read_text(folder / path) for path in paths}
    exercises = {name: _placed(e, texts, folder) for name, e in assignment.exercises.items()}
    if not assignment.modules:
        exercises = {name: replace(exercise, file="") for name, exercise in exercises.items()}
    imported = {name for text in texts.values() for name in _imported(text)}
    allowed = tuple(sorted({*assignment.allowed_imports, *imported}))
    return replace(assignment, exercises=exercises, allowed_imports=allowed)


def _placed(exercise: Exercise, texts: dict[str, str], folder: Path) -> Exercise:
    name = exercise.name
    if exercise.kind is ExerciseKind.SCRIPT:
        return exercise
    header = re.compile(rf"^(?:async +)?(?:def|class) +{name}\b", re.MULTILINE)
    kind, homes = exercise.kind, [path for path, text in texts.items() if header.search(text)]
    if not homes:
        homes = [path for path, text in texts.items() if name in _variables(text)]
        kind = ExerciseKind.VARIABLE if homes else kind
    if len(homes) > 1:
        raise GraderError(
            f"{folder / homes[0]} and {homes[1]} both define the exercise `{name}`. "
            "Give one of them another name."
        )
    return replace(exercise, kind=kind, file="".join(homes))


@lru_cache(maxsize=64)
def _imported(text: str) -> set[str]:
    """Give the packages that a module imports at top level, outside any block."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text).body
    except (SyntaxError, ValueError):
        return set()
    names = [alias.name for node in body if isinstance(node, ast.Import) for alias in node.names]
    names += [n.module or "" for n in body if isinstance(n, ast.ImportFrom) and not n.level]
    return {name.partition(".")[0] for name in names}


@lru_cache(maxsize=64)
def _variables(text: str) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            symbols = symtable.symtable(text, "", "exec").get_symbols()
    except (SyntaxError, ValueError):
        return set()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
