"""A notebook's test as a Check, in which pytest has no part."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.model.notebook_plan import CellTest
from autograder.suites.check import Check
from autograder.suites.patches import Patches
from autograder.suites.plugin import Ending

_NO_ITEM: Any = None


@dataclass(frozen=True, kw_only=True)
class CellCheck(Check):
    """One test in a notebook."""

    test: CellTest
    body: Callable[[], None]
    watched: Patches

    @property
    def key(self) -> str:
        """What tells this check from every other."""
        return self.test.id

    @property
    def label(self) -> str:
        """Where staff find the check."""
        return f"`{self.test.id}`"

    @property
    def patches(self) -> Patches:
        """What the notebook's tests have patched."""
        return self.watched

    def code(self) -> str:
        """Give the test's text."""
        return self.test.source

    def run(self, student: object, seed: str) -> Ending:
        """Run the test."""
        try:
            self.body()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Ending(error)
        return Ending()


def cell_check(
    test: CellTest, patches: Patches, body: Callable[[], None] = lambda: None
) -> CellCheck:
    """Make the check for a test, which `body` runs."""
    return CellCheck(
        item=_NO_ITEM,
        exercise="",
        part="",
        title=test.id,
        public=test.is_public,
        needs_pytest=False,
        hears_logs="assertLogs" in test.source,
        may_unpickle=True,  # any library may, in a test that was written for one process
        test=test,
        body=body,
        watched=patches,
    )
