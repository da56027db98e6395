"""The suite format of pytest functions and `unittest` methods, each marked with its exercise."""

import inspect
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from autograder.base.errors import GraderError
from autograder.model.assignment import ARGUMENTS_PART, Assignment
from autograder.model.patterns import matches
from autograder.source.compiling import names_in
from autograder.suites import plugin
from autograder.suites.check import Check
from autograder.suites.fixtures import lasting_fixtures
from autograder.suites.plugin import Ending
from autograder.suites.settings import are_settings_mentioned
from autograder.suites.student import names_read_in

_PLAIN_MARKS = ("exercise", "parametrize")
_OUR_FIXTURES = frozenset({"student", "rng"})


@dataclass(frozen=True, kw_only=True)
class FunctionCheck(Check):
    """A check that is a function. Where pytest could change nothing, it is called directly."""

    item: pytest.Function
    parameters: dict[str, object]
    _unused_generators: dict[str, np.random.Generator] = field(default_factory=dict)  # by seed

    def names_used(self) -> dict[str, object]:
        """Give each name in the function's code, with what it means in the suite, if anything."""
        function = self.item.function
        return {name: function.__globals__.get(name) for name in names_in(function.__code__)}

    def prepare(self, seed: str) -> None:
        """Seed the next run's `rng` now. Every fork of this process then has its own, unused."""
        seed = plugin.PUBLIC_SEED if self.public else seed
        self._unused_generators[seed] = plugin.generator(seed, self.item)

    def run(self, student: object, seed: str) -> Ending:
        """Run the check with this module as its `student`."""
        item, seed = self.item, plugin.PUBLIC_SEED if self.public else seed
        if self.needs_pytest:
            return super().run(student, seed)
        # Setting up pytest's fixtures would take longer than most checks do.
        given = {"student": student} if "student" in item.fixturenames else {}
        if "rng" in item.fixturenames:
            given["rng"] = self._unused_generators.pop(seed, None) or plugin.generator(seed, item)
        ending = Ending()
        try:
            item.function(**given, **self.parameters)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            ending.note_raised(error)
        return ending


def as_check(item: pytest.Item, assignment: Assignment, public_suite: Path) -> Check:
    """Read a collected test's marks. Raises GraderError if they do not fit the manifest."""
    where = f"{item.path}, {item.name}"
    mark = item.get_closest_marker("exercise")
    if not isinstance(item, pytest.Function) or not mark or len(mark.args) != 1:
        raise GraderError(f'{where}: mark it with @pytest.mark.exercise("NAME").')
    if not (exercise := assignment.exercises.get(mark.args[0])):
        known = ", ".join(assignment.exercises)
        raise GraderError(f"{where}: `{mark.args[0]}` is not an exercise. Use one of {known}.")
    public = item.path.resolve() == public_suite.resolve()
    parts = [name for name in exercise.parts if name != ARGUMENTS_PART] or [""]
    part = mark.kwargs.get("part", parts[0] if public or len(parts) == 1 else None)
    if part not in parts:
        fix = f"give `part=` one of {parts}" if exercise.parts else "remove `part=`"
        raise GraderError(f"{where}: {fix}, to match assignment.toml.")
    # A hidden check's name may tell its inputs, so only a docstring is ever shown.
    name = item.originalname.removeprefix("test_").replace("_", " ").capitalize() + "."
    words = inspect.getdoc(item.function) or (name if public else "A hidden check.")
    title = " ".join(words.split("\n\n")[0].split())
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    lasting = bool(lasting_fixtures(item))
    names_read_in(item.path)  # once, and not in each submission's fork
    return FunctionCheck(
        item=item,
        exercise=exercise.name,
        part=part,
        title=title,
        public=public,
        needs_pytest=lasting or _needs_pytest(item, parameters),
        has_lasting_fixtures=lasting,
        hears_logs=bool(item.cls) or "caplog" in item.fixturenames,
        minds_settings=any(map(are_settings_mentioned, (item.path.parent, public_suite.parent))),
        may_unpickle=_may_unpickle(item.path),
        parameters=parameters,
    )


def id_of(item: pytest.Item) -> str:
    """Give the id by which a manifest names a check, such as `test_hidden.py::test_sum`."""
    return f"{item.path.name}::{item.nodeid.partition('::')[2]}"


def runs_beside(item: pytest.Item, assignment: Assignment) -> bool:
    """Say whether the manifest has a check run in the student's own process."""
    return bool(assignment.beside) and matches(id_of(item).partition("[")[0], assignment.beside)


@cache
def _may_unpickle(suite: Path) -> bool:
    return bool(re.search(rb"pickle|joblib|dill|shelve|torch\.load", suite.read_bytes()))


def _needs_pytest(item: pytest.Function, parameters: dict[str, object]) -> bool:
    marks = [*item.iter_markers()]
    if item.cls or any(m.name not in _PLAIN_MARKS or m.kwargs.get("indirect") for m in marks):
        return True
    arguments = inspect.signature(item.function).parameters.keys()
    fixtures = arguments - parameters.keys()
    definitions = item._fixtureinfo.name2fixturedefs
    return (
        inspect.iscoroutinefunction(item.function)
        or inspect.isasyncgenfunction(item.function)
        or hasattr(item.function, "__wrapped__")
        or not fixtures <= _OUR_FIXTURES
        or set(item.fixturenames) - {"request"} != arguments  # an autouse fixture
        or any(len(definitions.get(name, ())) != 1 for name in fixtures)  # ours, overridden
        or any(_is_fixture_parameter(definitions.get(name, ())) for name in parameters)
    )


def _is_fixture_parameter(definitions: object) -> bool:
    """The parameter of a parametrized fixture is not the value that the check is given."""
    assert isinstance(definitions, tuple | list)
    return any(definition.params is not None for definition in definitions)
