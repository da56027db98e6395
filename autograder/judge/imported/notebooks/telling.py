"""Says why a notebook's tests failed, without a word of any that is hidden."""

import re
from dataclasses import replace

from autograder.judge.imported.notebooks.kernel import Outcome
from autograder.judge.imported.notebooks.sitting import CellFailure, Sitting
from autograder.model.assignment import ImportedTest
from autograder.model.judgement import CheckResult, Example, Place, Pointer, Verdict
from autograder.model.notebook_plan import CellTest
from autograder.sandbox.describe import printable
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Stopped
from autograder.suites.disclosure import disclose

_MAX_REASON = 500
_MAX_PRINTED = 1500
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


class Telling:
    """Words the results of one notebook. `public` is a run in which nothing hidden was sent."""

    def __init__(self, whole: Sitting, public: Sitting) -> None:
        self.whole, self._public = whole, public
        self._lines = whole.source.text.split("\n")

    def checks(self, listed: ImportedTest, test: CellTest, share: float) -> list[CheckResult]:
        """Give a result for the test's public part and one for its hidden part, if it has them."""
        outcome = self.whole.outcomes[test.id]
        whole = self.result(listed.title, test, outcome, share)
        hidden = replace(whole, public=False, example=None, printed="")
        if self.whole.public_only or test.is_public:
            rerun = self._public.outcomes.get(test.id)
            if rerun and rerun.run.error and not outcome.explanation:
                return [self.result(listed.title, test, rerun, share)]
            return [whole]
        if not test.public_source:
            return [hidden]
        hidden = replace(hidden, title=f"The hidden part of `{test.id}`")
        rerun = self._public.outcomes.get(test.id)
        if share < 1 and rerun and rerun.run.error:
            return [self.result(listed.title, test, rerun, 0), replace(hidden, ran=False)]
        return [CheckResult(listed.title, True, Verdict.PASSED), hidden]

    def notes(self) -> list[str]:
        """Say which of the cells that the student wrote ended early."""
        notes, has_told_hidden = [], False
        for step in self.whole.work.steps[self.whole.source.name]:
            failure = None if step.fixed or step.is_untouched else self._failure_of(step.number)
            # Cells choose how they fail, so many such notes could spell out a hidden input.
            if failure and (failure.may_quote or not has_told_hidden):
                has_told_hidden |= not failure.may_quote
                place = self.place(failure.error.where)
                where = place.label if place else f"{self.whole.source.name}, cell {step.number}"
                notes.append(f"{where}: the rest of the cell was not run. {_said(failure)}")
        return notes

    def missing_library(self, test: str) -> Place | None:
        """Find an import of the student's own that failed in a test, or in the cells before it."""
        cells = (step for step in self.whole.work.cells_for(test) if not step.is_untouched)
        failures = filter(None, (self._failure_of(step.number) for step in cells))
        for error in (self.whole.outcomes[test].run.error, *(f.error for f in failures)):
            if isinstance(error, RemoteError) and error.builtin == "ModuleNotFoundError":
                return self.place(error.where)
        return None

    def stop_before(self, test: str) -> Pointer | None:
        """Mark the line at which an answer stopped, if its test then lacked a name."""
        failure = self._failed_answer(test)
        place = self.place(failure.error.where) if failure else None
        if not (failure and failure.error.where and place):
            return None
        if not isinstance(self.whole.outcomes[test].run.error, NameError):
            return None
        source, line = self.whole.source, failure.error.where[1]
        first, cell = max(start for start in source.cells if start[0] <= line)
        return Pointer(source.name, cell, line - first + 1, place.code, "The cell stops here.")

    def _failed_answer(self, test: str) -> CellFailure | None:
        cells = (step for step in self.whole.work.cells_for(test) if step.is_answer)
        return next(filter(None, (self._failure_of(step.number) for step in cells)), None)

    def place(self, where: tuple[int, int] | None) -> Place | None:
        """Look up a line of the student's notebook."""
        if not where or where[0] != 0 or not 0 < where[1] <= len(self._lines):
            return None
        return Place(self.whole.source.label(where[1]), self._lines[where[1] - 1].strip())

    def _failure_of(self, cell: int) -> CellFailure | None:
        return self._public.failures.get(cell) or self.whole.failures.get(cell)

    def result(self, title: str, test: CellTest, outcome: Outcome, share: float) -> CheckResult:
        """Word one outcome. It quotes the test only if that has an explanation."""
        run, error = outcome.run, outcome.run.error
        if share >= 1:
            return CheckResult(title, True, Verdict.PASSED)
        if error is None:
            reason = f"It earns {share:.0%} of this test's points."
            return CheckResult(title, True, Verdict.WRONG, reason)
        told = AssertionError() if isinstance(error, NameError) else error
        secret = replace(run, check=replace(run.check, public=False), error=told, refusal="")
        result = replace(disclose(secret, self.place, {}), title=title, public=True)
        if outcome.explanation:
            result = _explained(result, outcome)
        result = self._with_cause(result, test, error)
        return replace(result, reason=f"{result.reason} {test.advice}".strip())

    def _with_cause(self, result: CheckResult, test: CellTest, error: BaseException) -> CheckResult:
        """Blame the cell that failed, where that is why the test lacks something."""
        if isinstance(error, RemoteError | Stopped):
            return result
        if failure := self._failed_answer(test.id):
            reason = f"A cell above this test did not finish. {_said(failure)}"
            verdict = failure.error.verdict if isinstance(failure.error, Stopped) else Verdict.ERROR
            return replace(
                result, verdict=verdict, reason=reason, place=self.place(failure.error.where)
            )
        missing = _UNDEFINED.match(str(error)) if isinstance(error, NameError) else None
        if missing and missing[1] in self.whole.plan.bound:
            return replace(result, reason=f"`{missing[1]}` is not defined when this test runs.")
        return result


def _said(failure: CellFailure) -> str:
    error = failure.error
    if isinstance(error, Stopped):
        return error.reason
    if failure.may_quote and str(error):
        return printable(f"It raised {error.name}: {error!s:.200}")
    return f"It raised {error.builtin}."


def _explained(result: CheckResult, outcome: Outcome) -> CheckResult:
    assert outcome.explanation
    explanation, error = outcome.explanation, outcome.run.error
    reason, *details = explanation.message.split("\n")
    if isinstance(error, RemoteError):
        reason = f"It raised {error.name}: {reason}" if reason else ""
    example = Example(
        printable(explanation.statement),
        {"message": printable("\n".join(details).strip())} if any(details) else {},
        expected=printable(explanation.expected) or None,
        actual=printable(explanation.actual) or None,
    )
    return replace(
        result,
        reason=printable(reason[:_MAX_REASON]) or result.reason,
        example=example if explanation.statement else None,
        printed=printable(outcome.run.printed[:_MAX_PRINTED]),
    )
