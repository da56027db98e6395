"""Runs a foreign suite in this process, with the student's modules in a guest."""

import contextlib
import os
import shlex
import tempfile
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from autograder.model.assignment import Exercise
from autograder.model.judgement import Example, Verdict
from autograder.model.work import Work
from autograder.sandbox.describe import printable, show
from autograder.sandbox.guest import modules, scripts
from autograder.sandbox.host import restraint
from autograder.sandbox.host.guard import Guard, OneThreadHost, guarded
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Budget, Link, Stopped
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.suites.fixtures import assign_teardowns, end_fixtures
from autograder.suites.foreign.doctests import plain_failure
from autograder.suites.foreign.layout import Layout, SuiteFiles
from autograder.suites.foreign.processes import ScriptRunner, running_scripts
from autograder.suites.foreign.remote import RemoteImports
from autograder.suites.foreign.session import collecting
from autograder.suites.plugin import Ending
from autograder.suites.run import Run, Subject

_ANY_EXERCISE = Exercise("", "", 0, changes_arguments=True)
_LOADING_SECONDS = 10  # beyond a test's own, since the work may import a slow library


@dataclass(frozen=True, kw_only=True)
class ForeignCheck(Check):
    """A test of a foreign suite. It may hold the student's objects from when it was imported."""

    exercise: str = ""
    part: str = ""
    title: str = ""
    has_lasting_fixtures: bool = True
    hears_logs: bool = True

    @property
    def shares_students_results(self) -> bool:
        """Whether it may hold results from before it ran, which is always."""
        return True

    def run(self, student: object, seed: str) -> Ending:
        """Have pytest run the test."""
        ending = super().run(student, seed)
        ending.error = plain_failure(ending.error)
        return ending


@dataclass
class Loading:
    """What went amiss while a suite imported the work."""

    problems: list[str] = field(default_factory=list)  # pytest's words, which are for staff
    error: RemoteError | Stopped | None = None  # of the student's own code
    refusal: str = ""


class BoundSuite:
    """One guest with the work in it, and one pytest session whose tests are bound to it."""

    def __init__(
        self, link: Link, files: SuiteFiles, work: Work, barred: tuple[str, ...], seconds: float
    ) -> None:
        """Start the guest, and collect the suite."""
        self.host = host = OneThreadHost(link)
        self.loading = Loading()
        self.last_scripts: dict[str, Example] = {}  # by the key of the check that ran each
        self._running = ""
        self._subject, self._seconds = Subject(host), seconds
        texts = {source.name: source.text for source in (*work.helpers, work.main)}
        with contextlib.ExitStack() as stack:
            stack.callback(host.close)
            parent = stack.enter_context(tempfile.TemporaryDirectory(prefix="gradekit-tests-"))
            self._layout = Layout(Path(parent).resolve(), host.folder, files, texts)
            self._imports = RemoteImports(host, self._layout)
            host.meter.budget = Budget(seconds + _LOADING_SECONDS)
            self._subject.begin()
            host.run_ours(modules.begin, list(texts), barred)
            stack.enter_context(self._confining())
            doctests = dict.fromkeys(texts, "") | dict(files.doctests)
            found = stack.enter_context(collecting(self._layout.tests, doctests, [self]))
            self.items, self.loading.problems = found.items, found.problems
            self._note_loading()
            assign_teardowns(self.items)
            stack.callback(self.end_fixtures)
            self.close = stack.pop_all().close

    def run(self, check: Check, baseline: Baseline) -> Run:
        """Run one test, within whatever budget the host has."""
        self._running = check.key
        run = self._subject.run(check, _ANY_EXERCISE, "", baseline)
        if not self.host.stopped and not self._layout.is_intact:
            run.error = Stopped(Verdict.ERROR, "It removed a file that belongs to the tests.")
            self.host.close(run.error)
        return run

    def end_fixtures(self) -> None:
        """End the fixtures that outlast a test."""
        if self.items:
            self.host.meter.budget = Budget(self._seconds)
            end_fixtures(self.items[0].session)

    def undo_changes(self) -> None:
        """Put back what the work changed in the suite's own data."""
        self._subject.keep_changes(False)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, object, object]:
        """Share the surroundings with the guest while the tests import it, too."""
        check = ForeignCheck(item=session, public=False)  # type: ignore[arg-type]
        with self._subject.recording(check, _ANY_EXERCISE, Baseline()) as run:
            try:
                with restraint.StallLimit(
                    self.host.meter.budget.seconds, lambda: self.host.activity
                ):
                    return (yield)
            finally:
                self.loading.refusal = run.oversight.refusal

    def _run_script(self, arguments: list[str], typed: bytes, *rest: object) -> object:
        ended = self.host.ask_ours(scripts.run_script, arguments, typed, *rest)
        match ended:
            case (int(status), bytes(stdout), bytes(stderr)):
                command = shlex.join(["python", Path(arguments[0]).name, *arguments[1:]])
                texts = {
                    "typed": typed,
                    "printed": stdout,
                    "errors": stderr.strip().rpartition(b"\n")[2],
                }
                shown = {
                    n: show(text.decode(errors="replace")) for n, text in texts.items() if text
                }
                self.last_scripts[self._running] = Example(
                    printable(command[:200]), shown | {"exit status": show(status)}
                )
        return ended

    def _note_loading(self) -> None:
        host, loading, failure = self.host, self.loading, self._imports.failure
        stop = failure if isinstance(failure, Stopped) else None
        loading.error = stop or host.account_of(failure)
        loading.refusal = loading.refusal or host.oversight.refusal

    @contextlib.contextmanager
    def _confining(self) -> Iterator[None]:
        """Send the student's code to the guest, by whatever route the suite takes to it."""
        host, layout = self.host, self._layout

        def is_students(name: str) -> bool:
            return not name.startswith("<") and layout.in_guest(name) is not None

        def is_placeholder(name: str) -> bool:
            path = os.fsdecode(name)
            return path.endswith(".py") and is_students(path) and layout.in_tests(path) is None

        def in_guest(path: str) -> Path:
            return Path(*layout.guest_folders([path]) or [path])

        runner = ScriptRunner(self._run_script, in_guest, host.refuse)
        restraint.refuse_pickles_from(host.folder)
        guard = Guard(host.refuse, is_students, is_placeholder)
        with (
            contextlib.chdir(layout.tests),  # pytest returns here, when the guest may be gone
            self._imports.installed(),
            running_scripts(runner),
            guarded(guard),
        ):
            yield
