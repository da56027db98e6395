"""One guest with a notebook in it: runs a cell or a test there, and says how that ended."""

import contextlib
import io
import pkgutil
import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from time import thread_time  # a test may patch `time`

import numpy as np

from autograder.judge.imported.notebooks.names import IN_GUEST, NotebookNames
from autograder.judge.top_level import are_names
from autograder.model.answer import AnswerCell, Picture
from autograder.model.assignment import Assignment, Exercise, SuiteFormat
from autograder.model.notebook_plan import CellTest, NotebookPlan, Sources
from autograder.model.work import SourceFile, Step, Work
from autograder.sandbox.describe import printable
from autograder.sandbox.guest import cell_tests, figures, notebook
from autograder.sandbox.guest.cell_tests import Explanation
from autograder.sandbox.host.connection import Host
from autograder.sandbox.host.equality import EqualsEverything
from autograder.sandbox.host.guard import Guard, guarded
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Budget, Link, Stopped
from autograder.source.scanning import code_only
from autograder.suites.baseline import Baseline
from autograder.suites.cells import cell_check
from autograder.suites.foreign.trimming import words_in
from autograder.suites.introspection import IN_IMPORTED_TESTS, explain_introspection
from autograder.suites.patches import Patches
from autograder.suites.run import Fault, Run, Subject

_SETUP_SECONDS = 20
_DRAWS_AT_RANDOM = ("rand", "seed", "shuffle", "sample", "rvs", "choice")
# Outside, a test with these would pass for everyone.
_ABOUT_THE_PROCESS = re.compile(
    rf"\b(sys\.modules|_ih\b|In\[|get_ipython\()|{IN_IMPORTED_TESTS.pattern}"
)
_ANY_EXERCISE = Exercise("", "", 0, changes_arguments=True)


@dataclass(frozen=True)
class KernelSetup:
    """What every submission's guests are given."""

    assignment: Assignment
    start: Callable[[], Link]
    provided: Mapping[str, bytes]
    barred: tuple[str, ...]
    patches: Patches
    is_students: bool  # on their own computer, where every test runs beside the code
    own_files: tuple[str, ...] = ()  # that students write, beside their notebooks


@dataclass
class Outcome:
    """How one test ended."""

    run: Run = field(init=False)
    value: object = None  # a cell's last
    explanation: Explanation | None = None  # only if the guest had seen nothing hidden
    seconds: float = 0  # of both processes


class Kernel:
    """A guest that runs one notebook of one student's."""

    def __init__(self, setup: KernelSetup, plan: NotebookPlan, work: Work, source: SourceFile):
        self._setup, self._plan, self._source = setup, plan, source
        link = setup.start()
        modules = {h.name: h.text.encode() for h in work.helpers if h.name not in work.steps}
        for name, content in {**work.data, **modules, **setup.provided}.items():
            with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                (link.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (link.folder / name).write_bytes(content)
        self.host = Host(link)
        self._subject = Subject(self.host)
        code = [source.text, *(cell.code for cell in plan.cells.values())]
        self._names = NotebookNames(
            self.host, plan.bound, words_in("\n".join(code)), setup.own_files
        )
        self._first_lines = {number: line for line, number in source.cells}
        self._definitions: dict[str, str] = {}  # of the tests so far
        self._draws = any(module.startswith(IN_GUEST) for module in plan.imports)
        self.has_seen_hidden = False

    def begin(self) -> None:
        """Make the guest ready for the first cell, or raise Fault."""
        origins, host = self._setup.assignment.imported, self.host
        has_otter = bool(origins and origins.format is SuiteFormat.OTTER)
        host.meter.budget = Budget(_SETUP_SECONDS)
        random.seed(0)  # as in the guest, so that the same work gets the same grade
        np.random.seed(0)
        try:
            host.command(
                "begin", [(self._source.name, ["__main__"])], [], set(), {}, self._setup.barred
            )
            host.run_ours(notebook.prepare, self._source.text, has_otter)
        except (RemoteError, Stopped) as error:
            raise Fault(f"The notebook could not be loaded in the sandbox: {error}") from None

    def close(self) -> None:
        """End the guest."""
        self._subject.close()

    def run_cell(self, step: Step, seconds: float, last_line: int = 0) -> AnswerCell | None:
        """Run a cell of code, and give its output if a marker needs that.

        Raises `RemoteError` or `Stopped` if the cell fails.
        """
        host = self.host
        text = self._plan.cells[step.fixed].code if step.fixed else step.text
        watched = self._names.watched_in(text)
        runner = notebook.run_for_marker if step.shown_for else notebook.run_quietly
        host.meter.budget = Budget(seconds)
        try:
            if self._plan.before_each_cell:
                host.run_ours(notebook.define, self._plan.before_each_cell)
            shown = host.run_ours(
                runner, text, self._first_lines.get(step.number, 0), last_line, watched
            )
        finally:
            if watched and not host.stopped:
                rebound = host.run_ours(notebook.rebound)
                self._names.forget(set(watched).intersection(rebound) if are_names(rebound) else ())
        match shown:
            case [str(printed), *plots] if all(type(plot) is bytes for plot in plots):
                pictures = tuple(Picture("image/png", plot) for plot in plots)
                return AnswerCell(text, True, printable(printed.rstrip()), pictures)
        return None

    def run_test(self, test: CellTest, seconds: float, baseline: Baseline, beside: bool) -> Outcome:
        """Run a test outside the guest, or else `beside` the student's code."""
        self.has_seen_hidden |= not test.is_public
        outcome, started = Outcome(), thread_time()
        runner = self._run_beside if beside else self._run_outside

        def body() -> None:
            if self._plan.before_each_cell:
                self.host.run_ours(notebook.define, self._plan.before_each_cell)
            runner(test, outcome)

        check = cell_check(test, self._setup.patches, body)
        self.host.meter.budget = budget = Budget(seconds)
        self._setup.patches.has_seeded = False
        complaint = None
        try:
            with (
                contextlib.redirect_stdout(io.StringIO()),
                cell_tests.failing_on_complaint(test.style),
            ):
                outcome.run = self._subject.run(check, _ANY_EXERCISE, "", baseline)
        except AssertionError as error:
            complaint = error
        self._subject.keep_changes(True)
        outcome.run.error = _as_failure(outcome.run.error or complaint)
        outcome.seconds = budget.own + thread_time() - started
        return outcome

    def _run_outside(self, test: CellTest, outcome: Outcome) -> None:
        names = self._names
        if found := _ABOUT_THE_PROCESS.search(code_only(test.source)):
            self.host.refuse(explain_introspection(found[0].strip("[(")))
        self._definitions |= test.sources.definitions
        if any(word in test.source for word in _DRAWS_AT_RANDOM):
            self.host.run_ours(notebook.generators)
        try:
            with names.of_test(test.sources), guarded(Guard(self.host.refuse, self._is_guests)):
                self._watch_replaced(test.sources)
                outcome.value = cell_tests.run_test(test.style, test.source, test.output, names)
        except Exception as error:
            if not self.has_seen_hidden:
                outcome.explanation = cell_tests.explain(error, test.source, names.witness)
            raise
        finally:
            names.witness.sides.clear()
            if self._draws and not self.host.stopped:
                self.host.run_ours(figures.show)

    def _watch_replaced(self, sources: Sources) -> None:
        """Have the guest follow an assignment such as `np.sort = None`, as it would a patch."""
        for target in sources.replaced:
            with contextlib.suppress(ImportError, AttributeError, ValueError):
                owner, _, name = target.rpartition(".")
                self._setup.patches.note(pkgutil.resolve_name(owner), name)

    def _is_guests(self, file: str) -> bool:
        return not file.startswith("<") and Path(file).resolve().is_relative_to(self.host.folder)

    def _run_beside(self, test: CellTest, outcome: Outcome) -> None:
        self._names.lend(test.source, self._definitions)
        request = [notebook.__name__, "run_beside", test.style.value, test.source, test.output]
        try:
            outcome.value = self.host.request("ours", request, {})
        except Exception as error:
            fields = [] if self.has_seen_hidden else self.host.run_ours(notebook.explanation)
            match fields:
                case [str(), str(), str(), str()]:
                    outcome.explanation = Explanation(*(text[:2000] for text in fields))
            account = self.host.account_of(error)
            if account and not account.where:  # the test raised it, and not the student's code
                name = error.args[0] if isinstance(error, NameError) and error.args else None
                raise (NameError(name) if type(name) is str else AssertionError()) from None
            raise


def _as_failure(error: BaseException | None) -> BaseException | None:
    """In a notebook, any error that a test raises is its way of failing."""
    keeps = isinstance(error, RemoteError | Stopped | EqualsEverything | NameError)
    return error if keeps or error is None else AssertionError()
