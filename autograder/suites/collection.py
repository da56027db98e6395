"""An assignment's checks: collected by pytest once, and then run for any number of students."""

import contextlib
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import pytest

from autograder.base.errors import GraderError
from autograder.model.assignment import Assignment
from autograder.suites import plugin
from autograder.suites.check import Check
from autograder.suites.fixtures import assign_teardowns
from autograder.suites.functions import as_check

Result = TypeVar("Result")

NO_SETTINGS = str(Path(__file__).with_name("no_settings.ini"))


class SuiteSkipped(GraderError):
    """A whole suite skips itself, as `pytest.importorskip` does when a library is missing."""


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
    # Without a `confcutdir`, pytest lists every folder above, which may not be allowed.
    root = os.path.commonpath([suite.parent for suite in suites])
    options += ["-c", NO_SETTINGS, "--rootdir", root, "--confcutdir", root]
    for unused in ("cacheprovider", "faulthandler", "threadexception"):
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
        elif report.skipped and isinstance(report.longrepr, tuple):
            reason = report.longrepr[2].removeprefix("Skipped: ")
            self.error = SuiteSkipped(f"Every check in {report.fspath} is skipped: {reason}.")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self.error:
                session.config.option.tbstyle = "no"  # nobody reads them, and they are slow to make
                checks = [as_check(item, self._assignment, self._public) for item in session.items]
                order = [exercise.name for exercise in self._assignment.in_prerequisite_order()]
                checks.sort(key=lambda check: (not check.public, order.index(check.exercise)))
                assign_teardowns([check.item for check in checks])
                with contextlib.redirect_stdout(self._stdout):
                    self.results.append(self._use(checks))
        except BaseException as error:
            self.error = error
        return True
