"""Reads and checks `assignment.toml`."""

import keyword
import math
from graphlib import CycleError
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from autograder.base.errors import GraderError
from autograder.base.tomlfile import convert, read_toml
from autograder.course.imported_manifest import read_imported_manifest
from autograder.course.manifest_keys import SharedKeys
from autograder.model.assignment import ARGUMENTS_PART, Assignment, Exercise, Question

Points = Annotated[float, Meta(gt=0, le=1e6)]


class _ExerciseTable(Struct):
    points: Annotated[float, Meta(ge=0, le=1e6)]
    title: str = ""
    needs: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    parts: dict[str, Points] = {}
    changes_arguments: bool = False
    forbids: tuple[str, ...] = ()


class _QuestionTable(Struct):
    prompt: str
    points: Annotated[float, Meta(ge=0, le=1e6)] = 0


class _Manifest(SharedKeys, kw_only=True):
    exercises: Annotated[dict[str, Any], Meta(min_length=1)]
    files: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()


def read_manifest(path: Path) -> Assignment:
    """Read and check an `assignment.toml`. Its folder gives the assignment's name."""
    whole = read_toml(path)
    if "format" in whole:
        return read_imported_manifest(whole, path)
    fields = asdict(convert(whole, _Manifest, path))
    exercises, questions = {}, {}
    for name, table in fields.pop("exercises").items():
        values = asdict(convert(table, _ExerciseTable, path, f"exercises.{name}"))
        exercises[name] = Exercise(name, values.pop("title") or name, **values)
    for name, table in fields.pop("questions").items():
        values = asdict(convert(table, _QuestionTable, path, f"questions.{name}"))
        questions[name] = Question(name, **values)
    assignment = Assignment(path.parent.name, exercises=exercises, questions=questions, **fields)
    if problem := _problem(assignment, path.parent):
        raise GraderError(f"{path}, {problem}")
    return assignment


def _problem(assignment: Assignment, folder: Path) -> str | None:
    for name, exercise in assignment.exercises.items():
        section = f"[exercises.{name}]"
        if not name.isidentifier() or keyword.iskeyword(name):
            return f"{section}: name the table after the function or class that students write."
        for need in exercise.needs:
            if need not in assignment.exercises:
                known = ", ".join(assignment.exercises)
                return f"{section}, key `needs`: `{need}` is not an exercise. Use one of {known}."
        total = sum(exercise.parts.values())
        if exercise.parts and not math.isclose(total, exercise.points):
            return (
                f"{section}, key `parts`: they add up to {total:g}. "
                f"Make them add up to `points`, {exercise.points:g}."
            )
        if set(exercise.parts) == {ARGUMENTS_PART}:
            return f"{section}, key `parts`: add a part for what the function returns."
    for name in assignment.questions:
        if name in assignment.exercises or not (name.isidentifier() and name.isascii()):
            return f"[questions.{name}]: give it a name of its own, in letters, digits and `_`."
    for name in assignment.files:
        file = folder / name
        if not file.is_file() or not file.resolve().is_relative_to(folder.resolve()):
            return f"key `files`: {name} is not a file in {folder}. Put it there or unlist it."
    try:
        assignment.in_prerequisite_order()
    except CycleError as error:
        return f"key `needs`: {' -> '.join(error.args[1])} is a circle. Remove one of those."
    return None
