"""Reads and checks `assignment.toml`."""

import keyword
import math
import re
from dataclasses import replace
from graphlib import CycleError
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from autograder.base.errors import GraderError
from autograder.base.tomlfile import convert, read_toml
from autograder.course.exercise_kinds import as_in_reference
from autograder.course.imported_manifest import read_imported_manifest
from autograder.course.manifest_keys import SharedKeys
from autograder.course.rubrics import take_rubrics
from autograder.model.assignment import ARGUMENTS_PART, Assignment, Exercise, ExerciseKind, Question

Points = Annotated[float, Meta(gt=0, le=1e6)]

_NAME = r"[^\W\d]\w*"
_RULE = re.compile(rf"\.{_NAME}|{_NAME}(\.{_NAME})*")
_MODULE_PATH = re.compile(rf"({_NAME}/)*{_NAME}\.py")
_SCRIPT_NAME = re.compile(r"\w[\w-]*\.py")
_NOT_FOR_WORK = {"__init__.py", "check.py", "conftest.py", "test_public.py", "test_hidden.py"}
_NOT_FOR_WORK |= {"mistakes.py", "alternatives.py"}


class _ExerciseTable(Struct):
    points: Annotated[float, Meta(ge=0, le=1e6)]
    title: str = ""
    needs: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    parts: dict[str, Points] = {}
    changes_arguments: bool = False
    forbids: tuple[str, ...] = ()
    script: str = ""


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
    take_rubrics(whole, path)  # checked here, and kept off the Assignment, which students get
    assignment = read_imported_manifest(whole, path) if "format" in whole else _native(whole, path)
    for name, exercise in assignment.exercises.items():
        for rule in exercise.forbids:
            if not _RULE.fullmatch(rule):
                raise GraderError(
                    f'{path}, [exercises.{name}], key `forbids`: "{rule}" is not a name, a method '
                    'or a keyword. Write each as in "sorted", "numpy.sort", ".sort" or "for".'
                )
    return assignment


def _native(whole: dict[str, Any], path: Path) -> Assignment:
    fields = asdict(convert(whole, _Manifest, path))
    exercises, questions = {}, {}
    for name, table in fields.pop("exercises").items():
        values = asdict(convert(table, _ExerciseTable, path, f"exercises.{name}"))
        if script := values.pop("script"):
            values |= {"kind": ExerciseKind.SCRIPT, "file": script}
        exercises[name] = Exercise(name, values.pop("title") or name, **values)
    for name, table in fields.pop("questions").items():
        values = asdict(convert(table, _QuestionTable, path, f"questions.{name}"))
        questions[name] = Question(name, **values)
    assignment = Assignment(path.parent.name, exercises=exercises, questions=questions, **fields)
    assignment = _with_scripts_listed(assignment)
    if problem := _problem(assignment, path.parent):
        raise GraderError(f"{path}, {problem}")
    return as_in_reference(assignment, path.parent.parent.parent / "solutions" / assignment.name)


def _with_scripts_listed(assignment: Assignment) -> Assignment:
    """Add each script to the files that students hand in."""
    scripts = [assignment.file_of(name) for name in assignment.of_kind(ExerciseKind.SCRIPT)]
    if not scripts:
        return assignment
    others = (
        assignment.handed_in if len(scripts) < len(assignment.exercises) else assignment.modules
    )
    return replace(assignment, modules=tuple(dict.fromkeys([*others, *scripts])))


def _problem(assignment: Assignment, folder: Path) -> str | None:
    for name, exercise in assignment.exercises.items():
        section = f"[exercises.{name}]"
        if not name.isidentifier() or keyword.iskeyword(name):
            return f"{section}: name the table after the function, class or variable to write."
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
    for name in assignment.modules:
        is_script = name in map(assignment.file_of, assignment.of_kind(ExerciseKind.SCRIPT))
        is_path = _MODULE_PATH.fullmatch(name) or (is_script and _SCRIPT_NAME.fullmatch(name))
        if not is_path or name in _NOT_FOR_WORK:
            return (
                f'key `modules` or `script`: "{name}" cannot be a file of the work. Give a path '
                'that Python can import, such as "shop/cart.py", with a name of its own.'
            )
        if name in assignment.files:
            return f"key `files`: unlist {name}. Students get it as a stub, and hand it in."
    for name in assignment.files:
        file = folder / name
        if not file.is_file() or not file.resolve().is_relative_to(folder.resolve()):
            return f"key `files`: {name} is not a file in {folder}. Put it there or unlist it."
    try:
        assignment.in_prerequisite_order()
    except CycleError as error:
        return f"key `needs`: {' -> '.join(error.args[1])} is a circle. Remove one of those."
    return None
