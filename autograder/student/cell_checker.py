"""`grader.check("q1")` in a notebook that was imported from Otter: runs its public tests there."""

import builtins
import json
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from autograder.base.plain_data import from_json
from autograder.model.notebook_plan import PUBLIC_PLAN, CellTest, Plans
from autograder.sandbox.guest import cell_tests

_RELEASE = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class CheckReport:
    """What Jupyter shows below a check."""

    text: str

    def __repr__(self) -> str:
        return self.text


class CellChecker:
    """Runs the release's public tests on the running notebook's names."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        plans = from_json(Plans, json.loads((_RELEASE / PUBLIC_PLAN).read_bytes()))
        cells = (plan.cells.items() for plan in plans.notebooks.values())
        self._tests = {name: cell.tests for each in cells for name, cell in each if cell.tests}
        # The notebook may still have cells that start Otter, which need not be installed.
        sys.modules["otter"] = otter = ModuleType("otter")
        vars(otter)["Notebook"] = CellChecker

    def check(self, question: str) -> CheckReport:
        """Run one question's public tests."""
        if question not in self._tests:
            return CheckReport(
                f"{question} has no public tests. These have: {', '.join(self._tests)}."
            )
        failures = list(filter(None, map(_failure, self._tests[question])))
        return CheckReport("\n\n".join(failures) or f"{question}: every public test passes.")

    def check_all(self) -> CheckReport:
        """Run every question's public tests."""
        return CheckReport("\n\n".join(self.check(question).text for question in self._tests))

    def export(self, *args: object, **kwargs: object) -> CheckReport:
        """Say how the work is handed in."""
        return CheckReport("Save this notebook, and hand in the notebook itself.")


def _failure(test: CellTest) -> str:
    vars(builtins)[cell_tests.WITNESS] = witness = cell_tests.Witness()
    try:
        cell_tests.run_test(test.style, test.source, test.output, vars(sys.modules["__main__"]))
    except Exception as error:
        told = cell_tests.explain(error, test.source, witness)
        is_verdict = isinstance(error, AssertionError)
        message = told.message if is_verdict else f"{type(error).__name__}: {told.message}"
        lines = [told.statement, message, test.advice]
        if told.expected or told.actual:
            lines[2:2] = [f"Expected: {told.expected or 'nothing'}", f"Yours:    {told.actual}"]
        return f"{test.id} fails:\n" + textwrap.indent("\n".join(filter(None, lines)), "    ")
    return ""
