"""Reads the manifest of an imported assignment, which may regroup what the listing holds."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from msgspec import Meta, Struct, field
from msgspec.structs import asdict

from autograder.base.errors import GraderError
from autograder.base.tomlfile import convert
from autograder.course.listing import Listing, read_listing
from autograder.course.manifest_keys import SharedKeys
from autograder.model.assignment import (
    Assignment,
    Exercise,
    ImportedTest,
    Origins,
    Question,
    SuiteFormat,
)
from autograder.model.patterns import matches

_Points = Annotated[float, Meta(ge=0, le=1e6)]


class _Manifest(SharedKeys, kw_only=True):
    format: SuiteFormat
    solution: Annotated[dict[str, str], Meta(min_length=1)]
    stub: dict[str, str] = field(default_factory=dict)
    public: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # applied when the listing is made
    files: tuple[str, ...] = ()  # beyond those that the listing has
    exercises: dict[str, Any] = field(default_factory=dict)


class _ExerciseTable(Struct):
    tests: tuple[str, ...] = ()
    points: _Points | None = None
    title: str = ""
    hints: tuple[str, ...] = ()
    forbids: tuple[str, ...] = ()


class _QuestionTable(Struct):
    points: _Points | None = None


def read_imported_manifest(whole: dict[str, Any], path: Path) -> Assignment:
    """Join the contents of the `assignment.toml` at `path` with the listing beside it."""
    listing = read_listing(path.parent)
    fields = asdict(convert(whole, _Manifest, path))
    del fields["left_out"]
    origins = Origins(
        **{key: fields.pop(key) for key in ("format", "solution", "stub", "public")},
        inputs=listing.inputs,
    )
    fields["files"] = tuple(dict.fromkeys((*listing.files, *fields["files"])))
    for name in (
        *origins.solution,
        *origins.solution.values(),
        *origins.stub.values(),
        *fields["files"],
    ):
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise GraderError(f"{path}: {name} leads out of the assignment. Give a path within it.")
    fields["exercises"] = _regrouped(listing, fields["exercises"], path)
    fields["questions"] = _questions(listing, fields["questions"], path)
    return Assignment(path.parent.name, modules=tuple(origins.solution), imported=origins, **fields)


def _regrouped(listing: Listing, tables: dict[str, Any], path: Path) -> dict[str, Exercise]:
    """Give the exercises in the order of their first tests. A test joins the first that asks."""
    listed = {exercise.name: exercise for exercise in listing.exercises}
    own = {n: convert(table, _ExerciseTable, path, f"exercises.{n}") for n, table in tables.items()}
    groups: dict[str, list[ImportedTest]] = {}
    for exercise in listing.exercises:
        for test in exercise.tests:
            askers = (name for name, table in own.items() if matches(test.id, table.tests))
            groups.setdefault(next(askers, exercise.name), []).append(test)
    for name in own:
        where = f"{path}, [exercises.{name}]"
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or name in {
            q.name for q in listing.questions
        }:
            raise GraderError(
                f"{where}: give it a name of its own, in letters, digits, `_` and `-`."
            )
        if listing.sources and name not in groups:
            example = listing.exercises[0].tests[0].id if listing.exercises else "test_*"
            raise GraderError(
                f'{where}: it has no test. List its tests, as in tests = ["{example}"], or remove '
                "the table. After adding a test, run `grader build` before you name it here."
            )
    return {
        name: _exercise(listed.get(name, Exercise(name, name, 0)), own.get(name), tests)
        for name, tests in groups.items()
    }


def _exercise(
    listed: Exercise, table: _ExerciseTable | None, tests: list[ImportedTest]
) -> Exercise:
    table = table or _ExerciseTable()
    worth = sum(test.points for test in tests)
    points = worth if table.points is None else table.points
    if points != worth:
        shares = [test.points / worth if worth else 1 / len(tests) for test in tests]
        tests = [replace(t, points=points * share) for t, share in zip(tests, shares, strict=True)]
    return replace(
        listed,
        title=table.title or listed.title,
        points=points,
        hints=table.hints or listed.hints,
        forbids=table.forbids,
        changes_arguments=True,
        tests=tuple(tests),
    )


def _questions(listing: Listing, tables: dict[str, Any], path: Path) -> dict[str, Question]:
    questions = {question.name: question for question in listing.questions}
    for name, table in tables.items():
        values = asdict(convert(table, _QuestionTable, path, f"questions.{name}"))
        given = {key: value for key, value in values.items() if value is not None}
        questions[name] = replace(questions.get(name, Question(name, name)), **given)
    return questions
