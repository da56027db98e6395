"""What explaining needs of a suite format: a way to run public checks in a throwaway guest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from autograder.model.judgement import CheckResult
from autograder.model.work import Work
from autograder.sandbox.host.connection import Host
from autograder.suites.check import Check
from autograder.suites.run import Run


class Rehearsal(Protocol):
    """One throwaway guest with the student's work in it. It never sees a hidden check."""

    @property
    def host(self) -> Host:
        """Give the connection to the guest."""

    def run(self, check: Check) -> Run:
        """Run a public check, and leave nothing behind that would affect the next run."""

    def disclose(self, run: Run) -> CheckResult:
        """Give what the student may see of a run."""

    def close(self) -> None:
        """End the guest."""


@dataclass(frozen=True)
class Stage:
    """Holds one work and its public checks, and starts rehearsals of them."""

    work: Work  # as it was graded
    checks: Sequence[Check]
    start: Callable[[], Rehearsal]
    solutions: Sequence[str] = ()  # the text of right solutions, or of the stub
    reference: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # to shrink examples
    searches: bool = True  # for a mend, which takes several times as long as the rest
