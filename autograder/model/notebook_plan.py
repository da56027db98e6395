"""The course's own cells in an imported notebook, as `grader build` prepares them for judging."""

from dataclasses import dataclass, field
from enum import StrEnum

PUBLIC_PLAN = "tests.json"  # in `assignments/NAME/` and in a release
WHOLE_PLAN = "built.json"  # in `solutions/NAME/`


class CellStyle(StrEnum):
    """The way in which a test is run, and fails."""

    CELL = "cell"  # nbgrader's: among the notebook's names, until it raises an error
    DOCTEST = "doctest"  # Otter's OK format: on a copy of the names, and by what it prints
    FUNCTION = "function"  # Otter's other format: a function whose parameters are names


@dataclass(frozen=True)
class Sources:
    """Says where a test that runs outside the student's process gets each name from."""

    supplied: dict[str, str] = field(default_factory=dict)  # the course's statement that binds it
    expected: dict[str, str] = field(default_factory=dict)  # an import that students must write
    libraries: tuple[str, ...] = ()  # which the course imports with `*`
    settings: tuple[str, ...] = ()  # the course's statements that change how values are printed
    shared: tuple[str, ...] = ()  # names that the test binds, and the student's code may see
    handed_over: tuple[str, ...] = ()  # those of them that the work itself may assign to
    replaced: tuple[str, ...] = ()  # what it assigns to in a library, as in "numpy.sort"
    definitions: dict[str, str] = field(default_factory=dict)  # its statements that bind those


@dataclass(frozen=True)
class CellTest:
    """One test in a notebook."""

    id: str
    style: CellStyle
    source: str
    public_source: str = ""  # as much of it as students have
    points: float = 0  # as its notebook has them, which partial credit is a part of
    output: str = ""  # what a doctest must print
    advice: str = ""  # the instructor's words for a student who fails it
    together: tuple[str, ...] = ()  # it earns points only if these tests pass too
    sources: Sources = field(default_factory=Sources)

    @property
    def is_public(self) -> bool:
        """Say whether students have all of it."""
        return self.source == self.public_source


@dataclass(frozen=True)
class FixedCell:
    """A cell that students may not change: locked code, or the place of some tests."""

    code: str = ""
    tests: tuple[CellTest, ...] = ()


@dataclass(frozen=True)
class NotebookPlan:
    """What is run in one notebook, apart from the student's own cells."""

    cells: dict[str, FixedCell]  # by `Step.fixed`
    before_each_cell: str = ""  # such as Otter's seeding
    # The rest is left out of a release.
    solution: str = ""  # the notebook, as a student would hand it in
    bound: tuple[str, ...] = ()  # the names that the solution binds, outside its tests
    functions: tuple[str, ...] = ()  # those of them that are its functions and classes
    imports: tuple[str, ...] = ()  # the modules that the notebook imports

    @property
    def tests(self) -> list[CellTest]:
        """List its tests in order."""
        return [test for cell in self.cells.values() for test in cell.tests]


@dataclass(frozen=True)
class Plans:
    """The contents of a plan's file."""

    notebooks: dict[str, NotebookPlan]
    own_files: tuple[str, ...] = ()  # that the solution hands in beside its notebooks
