"""An unzipped release, and the student's work in it."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self, TypeVar

from autograder.base.errors import GraderError
from autograder.base.plain_data import from_json
from autograder.intake import limits
from autograder.intake.choice import Choice
from autograder.intake.choose import find_work
from autograder.intake.entries import DiskEntry, Unreadable
from autograder.intake.gather import Gatherer
from autograder.intake.kinds import may_hold_work
from autograder.judge.explain.diagnosis import KnownMistake
from autograder.judge.guests import GuestSetup
from autograder.judge.portability.runtime import Runtime
from autograder.model.assignment import Assignment, Exercise
from autograder.model.submission import Origin, Submission, SubmittedFile
from autograder.model.work import Work
from autograder.sandbox.launch.link import Link
from autograder.suites.check import Check
from autograder.suites.collection import with_checks

FACTS = "autograder/assignment.json"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Folder:
    """An unzipped release, with the facts that the course put in it."""

    path: Path
    assignment: Assignment
    starter: dict[str, str]  # by the path of each file that students hand in
    known: list[KnownMistake]
    barred: tuple[str, ...]
    grader: Runtime

    @classmethod
    def open(cls, path: Path) -> Self:
        """Read the release at `path`."""
        facts = json.loads((path / FACTS).read_bytes())
        known = [KnownMistake(**mistake) for mistake in facts["known"]]
        barred, grader = tuple(facts["barred"]), Runtime(**facts["grader"])
        return cls(
            path,
            from_json(Assignment, facts["assignment"]),
            facts["starter"],
            known,
            barred,
            grader,
        )

    def facts_json(self) -> str:
        """Give the text of the release's file of facts, which `open` reads."""
        return json.dumps({key: fact for key, fact in asdict(self).items() if key != "path"})

    @property
    def stub(self) -> str:
        """Give the text that the main module starts with."""
        return self.starter[f"{self.assignment.name}.py"]

    @property
    def suite(self) -> Path:
        """Give the path of the public checks."""
        return self.path / "test_public.py"

    def with_checks(self, use: Callable[[list[Check]], Result]) -> Result:
        """Call `use` with the public checks. An imported suite collects its own, and gives none."""
        if self.assignment.imported:
            return use([])
        return with_checks(self.assignment, self.suite, None, use)

    def exercise(self, name: str) -> Exercise:
        """Give the exercise of this name, or raise an error that lists the names."""
        if name not in self.assignment.exercises:
            known = ", ".join(self.assignment.exercises)
            raise GraderError(f"There is no exercise `{name}`. Choose from: {known}.")
        return self.assignment.exercises[name]

    def setup(self, start: Callable[[], Link]) -> GuestSetup:
        """Give what a guest needs to run work here. `start` starts its process."""
        files = {name: self.path / name for name in self.assignment.files}
        provided = {name: file.read_bytes() for name, file in files.items() if file.is_file()}
        return GuestSetup(
            self.assignment, start, provided=provided, barred=self.barred, starter=self.starter
        )

    def sources(self) -> list[SubmittedFile]:
        """Read the files here that may hold work, as the grader would read them."""
        try:
            entries = DiskEntry.at(self.path).children(limits.SUBMISSION_ENTRIES)
        except Unreadable as why:
            raise GraderError(f"{self.path} cannot be read, because {why}.") from None
        named = [(entry.name, entry) for entry in entries if entry.name != "autograder"]
        return [file for file in Gatherer().gather(named) if may_hold_work(file.path)]

    def choose(self, files: list[SubmittedFile]) -> Choice:
        """Choose the work among these files, as the grader would."""
        return find_work(Submission(Origin("you"), tuple(files)), self.assignment, self.starter)

    def work(self) -> Work:
        """Give the work in this folder, or raise an error that says why there is none."""
        return self.work_in(self.sources())

    def work_in(self, files: list[SubmittedFile]) -> Work:
        """Give the work in these files, or raise an error that says why there is none."""
        choice = self.choose(files)
        if not choice.work:
            raise GraderError(choice.held)
        return choice.work
