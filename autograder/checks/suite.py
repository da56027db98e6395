"""An assignment's checks: collected by pytest once, and then run for any number of students."""

import contextlib
import inspect
import io
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import pytest

from autograder.assignment import ARGUMENTS_PART, Assignment
from autograder.checks import plugin
from autograder.errors import GraderError

Result = TypeVar("Result")

_PLAIN_MARKS = ("exercise", "parametrize")
_OUR_FIXTURES = frozenset({"student", "rng"})


@dataclass(frozen=True)
class Check:
    item: pytest.Function
    exercise: str
    part: str
    title: str
    public: bool
    needs_pytest: bool  # for a fixture or a mark that is not ours
    parameters: dict[str, object]
    _unused_generators: dict[str, np.random.Generator] = field(default_factory=dict)  # by seed

    @property
    def reads_output(self) -> bool:
        return "capsys" in self.item.fixturenames

    def prepare(self, seed: str) -> None:
        """Seed the next run's `rng` now. Every fork of this process then has its own, unused."""
        seed = plugin.PUBLIC_SEED if self.public else seed
        self._unused_generators[seed] = plugin.generator(seed, self.item)

    def run(self, student: object, seed: str) -> None:
        """Raises what the check raises."""
        item, seed = self.item, plugin.PUBLIC_SEED if self.public else seed
        if self.needs_pytest:
            self._run_by_pytest(student, seed)
            return
        # Setting up pytest's fixtures would take longer than most checks do.
        given = {"student": student} if "student" in item.fixturenames else {}
        if "rng" in item.fixturenames:
            given["rng"] = self._unused_generators.pop(seed, None) or plugin.generator(seed, item)
        item.function(**given, **self.parameters)

    def _run_by_pytest(self, student: object, seed: str) -> None:
        item, hooks = self.item, self.item.ihook
        item.stash[plugin.STUDENT], item.stash[plugin.SEED] = student, seed
        item._initrequest()  # as pytest's own runner does before it runs an item again
        try:
            hooks.pytest_runtest_setup(item=item)
            hooks.pytest_runtest_call(item=item)
        finally:
            hooks.pytest_runtest_teardown(item=item, nextitem=None)


def with_checks(
    assignment: Assignment, public: Path, hidden: Path | None, use: Callable[[list[Check]], Result]
) -> Result:
    """Collect the suites and call `use` with their checks, while pytest's session is open."""
    suites = [public, hidden] if hidden else [public]
    for suite in suites:
        if not suite.is_file():
            raise GraderError(f"{suite} is missing. Put the checks there.")
        sys.path.append(str(suite.parent))
    # Only the suites decide a grade: no plugin, option or conftest.py of this machine.
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    options = ["--noconftest", "--capture=no", "--import-mode=importlib", "--tb=short"]
    options += ["-c", os.devnull, "--rootdir", os.path.commonpath([s.parent for s in suites])]
    for unused in ("cacheprovider", "faulthandler", "logging", "threadexception"):
        options += ["-p", f"no:{unused}"]
    session = _Session(assignment, public, use)
    with contextlib.redirect_stdout(io.StringIO()) as report:
        pytest.main([*options, *map(str, suites)], plugins=[plugin, session])
    if session.error:
        raise session.error
    if not session.results:
        raise GraderError(f"pytest could not run {public}:\n{report.getvalue()}")
    return session.results[0]


class _Session(Generic[Result]):
    def __init__(
        self, assignment: Assignment, public: Path, use: Callable[[list[Check]], Result]
    ) -> None:
        self._assignment, self._public, self._use = assignment, public, use
        self._stdout = sys.stdout
        self.results: list[Result] = []
        self.error: BaseException | None = None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            lines = report.longreprtext.strip().splitlines()
            cause = [line[1:].strip() for line in lines if line.startswith("E ")] or lines[-1:]
            self.error = GraderError(
                f"{report.fspath} cannot be loaded: {' '.join(cause)}. Correct that file."
            )

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self.error:
                checks = [as_check(item, self._assignment, self._public) for item in session.items]
                with contextlib.redirect_stdout(self._stdout):
                    self.results.append(self._use(checks))
        except BaseException as error:
            self.error = error
        return True


def as_check(item: pytest.Item, assignment: Assignment, public_suite: Path) -> Check:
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
    needs_pytest = _needs_pytest(item, parameters)
    return Check(item, exercise.name, part, title, public, needs_pytest, parameters)


def _needs_pytest(item: pytest.Function, parameters: dict[str, object]) -> bool:
    marks = [*item.iter_markers()]
    if item.cls or any(m.name not in _PLAIN_MARKS or m.kwargs.get("indirect") for m in marks):
        return True
    arguments = inspect.signature(item.function).parameters.keys()
    fixtures = arguments - parameters.keys()
    definitions = item._fixtureinfo.name2fixturedefs
    return (
        inspect.iscoroutinefunction(item.function)
        or not fixtures <= _OUR_FIXTURES
        or set(item.fixturenames) - {"request"} != arguments  # an autouse fixture
        or any(len(definitions.get(name, ())) != 1 for name in fixtures)  # ours, overridden
    )
