"""What every format of imported tests offers, to a worker and to a student's `check.py`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from autograder.model.assignment import Assignment
from autograder.model.judgement import Judgement
from autograder.model.work import Work
from autograder.sandbox.launch.link import Link

Start = Callable[[], Link]


@dataclass(frozen=True)
class SuitePlace:
    """Says where an imported assignment's files are."""

    assignment: Assignment
    public: Path  # what students get: `assignments/NAME/`, or an unzipped release
    private: Path | None  # `solutions/NAME/`. Without it, the public tests alone are run.
    barred: tuple[str, ...] = ()
    # For `import` and `verify`. A test that the solution fails then raises no Fault. Judging the
    # solution gives a Doubt for each exercise that cannot cross, whose remedy says why.
    is_on_trial: bool = False


class ImportedSuite(Protocol):
    """The tests of one imported assignment. Each method but `close` may run in a fork."""

    @property
    def preload(self) -> tuple[str, ...]:
        """Name the modules that a guest must have loaded before it is confined."""

    def calibrate(self, start: Start) -> Any:
        """Run the solution, and give what `judge` should know of that. It must pickle.

        Raises `Fault` if the tests cannot be trusted to give a grade.
        """

    def judge(self, work: Work, start: Start, calibration: Any, only: Collection[str]) -> Judgement:
        """Judge the exercises in `only`, or else all. `calibration` is None for a student."""

    def close(self) -> None:
        """Remove any temporary files."""
