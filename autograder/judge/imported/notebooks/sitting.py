"""Runs one notebook from top to bottom, going on after any cell that fails, hangs or crashes."""

from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.judge.imported.notebooks.kernel import Kernel, KernelSetup, Outcome
from autograder.model.answer import AnswerCell
from autograder.model.notebook_plan import CellStyle, CellTest, NotebookPlan
from autograder.model.patterns import matches
from autograder.model.work import SourceFile, Step, Work
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Stopped
from autograder.suites.baseline import Baseline
from autograder.suites.foreign.trimming import words_in
from autograder.suites.run import Fault

_MAX_STOPPED = 40
_CELLS_AT_THE_LIMIT = 40  # a whole notebook may take as long as so many
_SLOWER_THAN_SOLUTION = 4
# For code that uses a name which has already hung: so many seconds, and times the solution's.
_SECOND_CHANCE_SECONDS, _SECOND_CHANCE_FACTOR = 5, 50


@dataclass(frozen=True)
class Reference:
    """What one test did with the solution."""

    baseline: Baseline = field(default_factory=Baseline)
    seconds: float = 0
    value: float | None = None  # its last, if that was a number
    failure: str = ""  # for staff: why the solution did not pass
    needs_hidden: bool = False  # its public part fails unless the hidden tests have run


@dataclass(frozen=True)
class CellFailure:
    """The error that ended one of the student's cells."""

    error: RemoteError | Stopped
    may_quote: bool  # its guest had seen nothing hidden


@dataclass
class Sitting:
    """One run through a student's notebook, with all that came of it."""

    setup: KernelSetup
    plan: NotebookPlan
    work: Work
    source: SourceFile
    references: Mapping[str, Reference]  # by test, and by notebook for its slowest cell
    public_only: bool = True  # so that its guests meet nothing hidden
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by test
    failures: dict[int, CellFailure] = field(default_factory=dict)  # by cell number
    outputs: dict[Step, AnswerCell] = field(default_factory=dict)
    cuts: dict[Step, int] = field(default_factory=dict)  # the line at which each cell was stopped
    hung: set[str] = field(default_factory=set)  # the solution's names that stopped code used
    longest_cell: float = 0  # in seconds
    spent: float = 0  # by the cells and tests together

    def again(self, *, public_only: bool) -> "Sitting":
        """Give a new run of the notebook, which avoids what this one found to hang."""
        fresh: dict[str, Any] = {"outcomes": {}, "failures": {}, "outputs": {}, "spent": 0}
        return replace(
            self, public_only=public_only, cuts=dict(self.cuts), hung=set(self.hung), **fresh
        )

    def run(self, wanted: Collection[str], *, for_markers: bool = False) -> None:
        """Run as far as the last `wanted` test, or the last cell whose output a marker needs."""
        todo = self._items(for_markers=for_markers)
        while todo and not (
            todo[-1].shown_for if isinstance(todo[-1], Step) else todo[-1].id in wanted
        ):
            todo.pop()
        for _ in range(_MAX_STOPPED):
            if not todo or self._run_in_one_guest(todo):
                return
        raise Fault(f"Over {_MAX_STOPPED} cells of {self.source.name} hang or crash.")

    def kernel_at(self, tests: Collection[str]) -> Kernel:
        """Start a guest, and run the notebook up to the first of these tests."""
        kernel = Kernel(self.setup, self.plan, self.work, self.source)
        try:
            kernel.begin()
            for item in self._items(for_markers=False):
                if isinstance(item, Step):
                    self._run_cell(kernel, item)
                elif item.id in tests:
                    break
                else:
                    self._run_test(kernel, item)
        except BaseException:
            kernel.close()
            raise
        return kernel

    def _items(self, *, for_markers: bool) -> list[Step | CellTest]:
        items: list[Step | CellTest] = []
        for step in self.work.steps[self.source.name]:
            cell = self.plan.cells.get(step.fixed)
            if cell and cell.tests:
                items += filter(None, map(self._as_run, cell.tests))
            elif cell or not step.fixed:
                items.append(step if for_markers else replace(step, shown_for=""))
        return items

    def _as_run(self, test: CellTest) -> CellTest | None:
        if not self.public_only:
            return test
        return replace(test, source=test.public_source) if test.public_source else None

    def _run_in_one_guest(self, todo: list[Step | CellTest]) -> bool:
        """Say whether the end was reached. What takes the guest down is left out next time."""
        with closing(Kernel(self.setup, self.plan, self.work, self.source)) as kernel:
            kernel.begin()
            for item in todo:
                if isinstance(item, Step):
                    self._run_cell(kernel, item)
                else:
                    self._run_test(kernel, item)
                self._charge(kernel)
                if kernel.host.stopped:
                    text = item.text if isinstance(item, Step) else item.source
                    self.hung |= words_in(text).intersection(self.plan.functions)
                    return item is todo[-1]
        return True

    def _run_cell(self, kernel: Kernel, step: Step) -> None:
        key = replace(step, shown_for="")
        cut = self.cuts.get(key)
        if cut is not None and cut <= 1:
            return
        reference = self.references.get(self.source.name, Reference())
        seconds = self._seconds(step.text, reference, is_needed=step.is_answer or bool(step.fixed))
        try:
            output = kernel.run_cell(step, seconds, cut - 1 if cut else 0)
        except (RemoteError, Stopped) as error:
            self.failures.setdefault(step.number, CellFailure(error, not kernel.has_seen_hidden))
            if kernel.host.stopped:  # the statements above the one at fault still count
                self.cuts[key] = error.where[1] if error.where and cut is None else 0
        else:
            if output:
                self.outputs[step] = output
        self.longest_cell = max(self.longest_cell, kernel.host.meter.budget.own)

    def _run_test(self, kernel: Kernel, test: CellTest) -> None:
        earlier = self.outcomes.get(test.id)
        if earlier and (isinstance(earlier.run.error, Stopped) or test.style is not CellStyle.CELL):
            return  # a cell is run again only for the names that it binds
        reference = self.references.get(test.id, Reference())
        beside = self.setup.is_students or matches(test.id, self.setup.assignment.beside)
        outcome = kernel.run_test(
            test, self._seconds(test.source, reference), reference.baseline, beside
        )
        if kernel.host.stopped:
            outcome.run.error = kernel.host.stopped
        if not earlier or kernel.host.stopped:
            self.outcomes[test.id] = outcome

    def _charge(self, kernel: Kernel) -> None:
        budget = kernel.host.meter.budget
        self.spent, budget.own = self.spent + budget.own, 0
        slowest = max((reference.seconds for reference in self.references.values()), default=0)
        limit = _CELLS_AT_THE_LIMIT * self._seconds("", Reference(seconds=slowest))
        if self.spent > limit:
            raise Fault(f"{self.source.name} runs for over {limit:.0f} seconds in all.")

    def _seconds(self, code: str, reference: Reference, *, is_needed: bool = False) -> float:
        usual = max(self.setup.assignment.seconds, _SLOWER_THAN_SOLUTION * reference.seconds)
        if is_needed or not (self.hung and self.hung & words_in(code)):
            return usual
        return min(usual, _SECOND_CHANCE_SECONDS + _SECOND_CHANCE_FACTOR * reference.seconds)
