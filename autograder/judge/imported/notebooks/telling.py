"""Says why a notebook's tests failed, without a word of any that is hidden."""

import re
from dataclasses import replace
from itertools import takewhile

from autograder.judge.imported.notebooks.kernel import Outcome
from autograder.judge.imported.notebooks.sitting import CellFailure, Sitting
from autograder.model.judgement import CheckResult, Example, Place, Pointer, Verdict
from autograder.model.notebook_plan import CellTest
from autograder.sandbox.describe import printable
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Stopped
from autograder.suites.disclosure import disclose

_MAX_REASON = 500
_MAX_PRINTED = 1500
# What only Jupyter can run, apart from commands that install a library or just show something.
_COMMAND = re.compile(
    r"\s*([\w, ]+= *(![^=]|%(?!time\b)[a-z])|%(cd|mkdir|cp|mv|env|store)\b|%%(bash|sh|script)\b"
    r"|!(?!=| *(pip3?|conda|mamba|apt\S*|ls|dir|pwd|jupyter|nvidia-smi|\S+ -m pip)\b)"
    r"(?! *(cat|head|tail|echo|wc)\b[^>]*$))"
)
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


class Telling:
    """Words the results of one run through a notebook."""

    def __init__(self, sitting: Sitting) -> None:
        self.sitting = sitting
        self._lines = sitting.source.text.split("\n")

    def notes(self) -> list[str]:
        """Say which of the cells that the student wrote ended early. The run must be public."""
        notes, name = [], self.sitting.source.name
        for step in self.sitting.work.steps[name]:
            failure = self.sitting.failures.get(step.number)
            if failure and not (step.fixed or step.is_untouched):
                place = self.place(failure.error.where)
                where = place.label if place else f"{name}, cell {step.number}"
                notes.append(f"{where}: the rest of the cell was not run. {_said(failure)}")
        return notes

    def missing_library(self, test: str) -> Place | None:
        """Find an import of the student's own that failed in a test, or in the cells before it."""
        cells = (step for step in self.sitting.work.cells_for(test) if not step.is_untouched)
        failures = filter(None, (self.sitting.failures.get(step.number) for step in cells))
        for error in (self.sitting.outcomes[test].run.error, *(f.error for f in failures)):
            if isinstance(error, RemoteError) and error.builtin == "ModuleNotFoundError":
                return self.place(error.where)
        return None

    def skipped_command(self, test: str) -> Place | None:
        """Find a shell command of the student's own, whose absence may be why a test failed."""
        sitting = self.sitting
        steps = sitting.work.steps[sitting.source.name]
        near = sitting.work.cells_for(test)
        lacks = isinstance(sitting.outcomes[test].run.error, NameError | RemoteError)
        earlier = takewhile(lambda step: step.fixed != test.partition("/")[0], steps)
        firsts = {number: line for line, number in sitting.source.cells}
        for step in earlier if lacks or self._failed_answer(test) else near:
            for offset, line in enumerate(step.text.split("\n")):
                is_own = not step.is_untouched and line.strip() not in sitting.plan.solution
                if _COMMAND.match(line) and is_own:
                    return Place(sitting.source.label(firsts[step.number] + offset), line.strip())
        return None

    def stop_before(self, test: str) -> Pointer | None:
        """Mark the line at which an answer stopped, if its test then lacked a name."""
        failure = self._failed_answer(test)
        place = self.place(failure.error.where) if failure else None
        if not (failure and failure.error.where and place):
            return None
        if not isinstance(self.sitting.outcomes[test].run.error, NameError):
            return None
        source, line = self.sitting.source, failure.error.where[1]
        first, cell = max(start for start in source.cells if start[0] <= line)
        return Pointer(source.name, cell, line - first + 1, place.code, "The cell stops here.")

    def _failed_answer(self, test: str) -> CellFailure | None:
        cells = (step for step in self.sitting.work.cells_for(test) if step.is_answer)
        return next(filter(None, (self.sitting.failures.get(step.number) for step in cells)), None)

    def place(self, where: tuple[int, int] | None) -> Place | None:
        """Look up a line of the student's notebook."""
        if not where or where[0] != 0 or not 0 < where[1] <= len(self._lines):
            return None
        return Place(self.sitting.source.label(where[1]), self._lines[where[1] - 1].strip())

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
        if missing and missing[1] in self.sitting.plan.bound:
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
