"""What each format of imported assignment provides to `import`, `build` and `verify`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from autograder.authoring.verify.mutants import Mutation
from autograder.course.directory import AssignmentFiles
from autograder.course.listing import Listing
from autograder.model.assignment import Assignment

Files = dict[str, bytes]  # by relative path, with "/"


@dataclass(frozen=True)
class ImportRequest:
    """What the instructor asked to have imported."""

    path: Path
    solution: Path | None = None
    stub: Path | None = None
    public: tuple[str, ...] = ()


@dataclass(frozen=True)
class Copied:
    """An assignment's own files, and the manifest that says what each is."""

    files: Files  # for `solutions/NAME/`
    manifest: dict[str, Any]  # at least `format` and `solution`
    notes: list[str] = field(default_factory=list)  # for the instructor


@dataclass(frozen=True)
class Generated:
    """All that is made from an assignment's own files."""

    listing: Listing
    public: Files  # for `assignments/NAME/`: each stub, and the listing's files and public tests
    notes: list[str] = field(default_factory=list)  # such as a test that is skipped
    built: bytes = b""  # for `solutions/NAME/built.json`, if the hidden tests must be generated
    slowest: float = 0  # the seconds that the solution takes on one test, at most
    # Why the solution fails each of these under the original tool. The listing leaves them out.
    failing: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class MutantFiles:
    """The solution with one small change, as a student would hand it in."""

    change: Mutation
    where: str  # "example.py, line 12"
    files: Files


class Importer(Protocol):
    """Knows one format. For what it cannot take, it raises a GraderError that names the file."""

    @property
    def tool(self) -> str:
        """Name the tool that the tests were written for."""

    def recognises(self, path: Path) -> bool:
        """Say whether a file or folder is in this format."""

    def copy(self, request: ImportRequest) -> Copied:
        """Read an assignment where it lies, and change nothing there."""

    def generate(self, files: AssignmentFiles, assignment: Assignment) -> Generated:
        """Make the students' version and the listing. `assignment` has no exercises yet."""

    def solution(self, files: AssignmentFiles, assignment: Assignment) -> Files:
        """Give the solution as a student would hand it in."""

    def mutants(self, files: AssignmentFiles, assignment: Assignment) -> Iterator[MutantFiles]:
        """Give wrong answers that differ little from the solution."""

    def original_shares(
        self, files: AssignmentFiles, assignment: Assignment, handed_in: Files
    ) -> dict[str, float]:
        """Run the course's own code, unconfined, under the original tool's rules.

        Give the share of each test's points that it earns, from 0 to 1, by the test's id.
        """

    def secrets(self, files: AssignmentFiles, assignment: Assignment) -> dict[str, str]:
        """Give each piece of solution or hidden test that no release may hold, by its place."""
