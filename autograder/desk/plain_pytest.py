"""Lets plain `pytest` run a release's public checks. Its conftest.py registers this."""

from collections.abc import Generator
from functools import cached_property
from pathlib import Path

import pytest

from autograder.checks import plugin
from autograder.checks.disclosure import Fault, disclose
from autograder.checks.run import Student, recording
from autograder.checks.suite import Check, as_check
from autograder.desk import text
from autograder.desk.folder import Folder
from autograder.errors import GraderError
from autograder.grading.loading import Guests, Loaded
from autograder.intake.program import Program
from autograder.results import Verdict
from autograder.sandbox.host import Budget
from autograder.sandbox.spawned import Spawner

_LOADED = pytest.StashKey[tuple[Check, Loaded]]()


def register(config: pytest.Config, path: Path) -> None:
    config.pluginmanager.register(plugin)
    config.pluginmanager.register(_PublicChecks(Folder.open(path)))


class _PublicChecks:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._endless: set[str] = set()

    @cached_property
    def _program(self) -> Program:
        return Program(self._folder.work(), self._folder.assignment.exercises)

    @cached_property
    def _guests(self) -> Guests:
        spawner = Spawner(self._folder.assignment.preload)
        return Guests(self._folder.facilities(spawner.start), self._program)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not item.get_closest_marker("exercise"):
            return  # a test of the student's own
        try:
            check = as_check(item, self._folder.assignment, self._folder.suite)
            loaded = self._guests.get()
        except (Fault, GraderError) as error:
            pytest.exit(str(error), returncode=1)
        item.stash[_LOADED] = check, loaded
        item.stash[plugin.STUDENT] = Student(loaded.host, loaded.functions)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> None:
        if _LOADED not in pyfuncitem.stash:
            return
        check, loaded = pyfuncitem.stash[_LOADED]
        if check.exercise not in loaded.functions:
            pytest.fail(f"`{check.exercise}` is not written yet.", pytrace=False)
        if endless := self._endless & self._program.reach([check.exercise]):
            pytest.fail(f"Not run, because `{min(endless)}` never finishes.", pytrace=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        if _LOADED not in item.stash:
            return (yield)
        check, loaded = item.stash[_LOADED]
        assignment = self._folder.assignment
        loaded.host.budget = Budget(assignment.seconds)
        with recording(check, assignment.exercises[check.exercise], loaded.host) as run:
            yield
        if run.error and run.skipped:
            raise run.error
        result = disclose(run, self._program.place, loaded.parameters)
        if result.verdict in (Verdict.TIMEOUT, Verdict.MEMORY):
            self._endless.add(check.exercise)
        if not result.ok:
            pytest.fail(text.explain_check(result) if run.calls else result.reason, pytrace=False)
        return None

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.write_line(f"{text.NOT_THE_GRADE} `python check.py` explains more.")

    def pytest_unconfigure(self) -> None:
        if "_guests" in vars(self):
            self._guests.close()
