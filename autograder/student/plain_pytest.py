"""Lets plain `pytest` run a release's public checks. Its conftest.py registers this."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from autograder.base.errors import GraderError
from autograder.judge.guests import Guest, Guests, GuestSetup
from autograder.judge.rivals import best_work
from autograder.model.judgement import Verdict
from autograder.model.work import Work
from autograder.sandbox.launch.link import Budget
from autograder.sandbox.launch.spawned import Spawner
from autograder.source.program import CompiledWork
from autograder.student import text
from autograder.student.folder import Folder
from autograder.student.preview import Preview, version_notice
from autograder.suites import plugin
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.suites.disclosure import disclose
from autograder.suites.fixtures import end_fixtures
from autograder.suites.functions import as_check, runs_beside
from autograder.suites.plugin import Ending
from autograder.suites.run import Fault, Run


@dataclass(frozen=True)
class _Running:
    guest: Guest
    run: Run
    ending: Ending


_RUNNING = pytest.StashKey[_Running]()


def register(config: pytest.Config, path: Path) -> None:
    """Have this pytest run check the work in the release at `path`."""
    config.pluginmanager.register(plugin)
    config.pluginmanager.register(_PublicChecks(Folder.open(path)))


class _PublicChecks:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._endless: set[str] = set()

    @cached_property
    def _guest_setup(self) -> GuestSetup:
        return self._folder.setup(Spawner(self._folder.assignment.preload).start)

    @cached_property
    def _preview(self) -> Preview:
        return Preview(self._folder, self._best_work())

    @cached_property
    def _program(self) -> CompiledWork:
        return CompiledWork(self._preview.work, self._folder.assignment.exercises)

    @cached_property
    def _guests(self) -> Guests:
        return Guests(self._guest_setup, self._program)

    def _best_work(self) -> Work:
        # pytest would report each run of a check that needs it, so only the others choose.
        checks = [self._check(item) for item in self._items if item.get_closest_marker("exercise")]
        quiet = [check for check in checks if not check.needs_pytest]
        return best_work(self._folder.work(), self._guest_setup, quiet)

    def _check(self, item: pytest.Item) -> Check:
        return as_check(item, self._folder.assignment, self._folder.suite)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self._items = list(items)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if not item.get_closest_marker("exercise"):
            return (yield)  # a test of the student's own
        try:
            check, guest = self._check(item), self._guests.get()
        except (Fault, GraderError) as error:
            pytest.exit(str(error), returncode=1)
        assignment, subject = self._folder.assignment, guest.subject
        if item.config.stash.get(plugin.STUDENT, None) is not subject.student:
            end_fixtures(item.session)  # they hold the objects of a guest that has crashed
        item.config.stash[plugin.STUDENT] = subject.student
        item.stash[plugin.ENDING] = ending = Ending()
        guest.host.meter.budget = Budget(assignment.seconds)
        with subject.recording(check, assignment.exercises[check.exercise], Baseline()) as run:
            item.stash[_RUNNING] = _Running(guest, run, ending)
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        if _RUNNING not in item.stash:
            return
        running = item.stash[_RUNNING]
        exercise = running.run.check.exercise
        if runs_beside(item, self._folder.assignment):
            pytest.skip("`python check.py` runs this check.")
        if exercise not in running.guest.written:
            pytest.fail(f"`{exercise}` is not written yet.", pytrace=False)
        if endless := self._endless & self._program.reach([exercise]):
            pytest.fail(f"Not run, because `{min(endless)}` never finishes.", pytrace=False)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if _RUNNING in item.stash and (report.failed or (report.passed and report.when == "call")):
            try:
                says = self._problem(item.stash[_RUNNING])
            except Fault as fault:
                says = str(fault)
            if says:
                report.outcome, report.longrepr = "failed", says
        return report

    def _problem(self, running: _Running) -> str:
        guest, run = running.guest, running.run
        guest.subject.conclude(run, running.ending, Baseline())
        result = self._preview.restored_check(disclose(run, self._program.place, guest.parameters))
        if result.verdict in (Verdict.TIMEOUT, Verdict.MEMORY):
            self._endless.add(run.check.exercise)
        if result.ok:
            return ""
        return text.explain_check(result) if run.calls else result.reason

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        notes = self._preview.notes if "_preview" in vars(self) else []
        if noted := text.noted(*notes, version_notice(self._folder)):
            terminalreporter.write_line(noted)
        terminalreporter.write_line(f"{text.NOT_THE_GRADE} `python check.py` explains more.")

    def pytest_unconfigure(self) -> None:
        if "_guests" in vars(self):
            self._guests.close()
