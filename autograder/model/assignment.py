"""An assignment as the engine knows it. `course.manifest` reads one from `assignment.toml`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from graphlib import TopologicalSorter

# The one part that needs no checks: the engine itself sees arguments change.
ARGUMENTS_PART = "leaves its arguments alone"
UNANSWERED = "YOUR ANSWER HERE"  # where a written question is to be answered


class SuiteFormat(StrEnum):
    """The form in which an imported assignment's tests are written."""

    PYTEST = "pytest"  # which takes in unittest and doctest too
    NBGRADER = "nbgrader"
    OTTER = "otter"


@dataclass(frozen=True)
class ImportedTest:
    """One test of an imported assignment. Its cases share its points equally."""

    id: str  # as its own format names it
    title: str
    points: float
    public: bool = False
    cases: int = 1


@dataclass(frozen=True)
class Origins:
    """Says where the parts of an imported assignment are, within `solutions/NAME/`."""

    format: SuiteFormat
    solution: dict[str, str] = field(default_factory=dict)  # by the file that students hand in
    stub: dict[str, str] = field(default_factory=dict)  # likewise
    public: tuple[str, ...] = ()  # patterns of the tests that students may run
    inputs: tuple[str, ...] = ()  # files that the work reads, though students do not get them


class ExerciseKind(StrEnum):
    """What sort of thing the student writes."""

    DEFINITION = ""  # a function or a class
    VARIABLE = "variable"
    SCRIPT = "script"


@dataclass(frozen=True)
class Exercise:
    """One thing that the student writes, which earns points."""

    name: str
    title: str
    points: float
    needs: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    parts: dict[str, float] = field(default_factory=dict)
    changes_arguments: bool = False
    forbids: tuple[str, ...] = ()  # names, `.methods` and keywords that its code may not use
    tests: tuple[ImportedTest, ...] = ()  # in an imported assignment, whose points go by test
    kind: ExerciseKind = ExerciseKind.DEFINITION
    file: str = ""  # which one holds it, where students hand in `modules`
    permitted: tuple[str, ...] = ()  # the uses in given code that `forbids` lets pass

    @property
    def rule(self) -> str:
        """Say what the exercise forbids, as a sentence. Give "" if it forbids nothing."""
        if not self.forbids:
            return ""
        *others, last = (f"`{word}`" for word in self.forbids)
        return f"Write it without {', '.join(others)}{' or ' * bool(others)}{last}."


@dataclass(frozen=True)
class Question:
    """A written question, which a person marks. One that is worth 0 points is not scored."""

    name: str
    prompt: str
    points: float = 0


@dataclass(frozen=True)
class Assignment:
    """The exercises and questions that are handed in together, and the limits on their code."""

    name: str
    title: str
    exercises: dict[str, Exercise]
    questions: dict[str, Question] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    preload: tuple[str, ...] = ()
    seconds: float = 2.5
    memory_mb: int = 512
    allowed_imports: tuple[str, ...] = ()  # though the course bars them
    beside: tuple[str, ...] = ()  # the checks that run in the student's own process
    modules: tuple[str, ...] = ()  # the files that students hand in, if not just NAME.py
    imported: Origins | None = None

    @property
    def is_in_notebooks(self) -> bool:
        """Say whether it was imported from notebooks, whose cells hold its tests."""
        return bool(self.imported and self.imported.format is not SuiteFormat.PYTEST)

    @property
    def handed_in(self) -> tuple[str, ...]:
        """Give the paths of the files that students work in."""
        return self.modules or (f"{self.name}.py",)

    def file_of(self, exercise: str) -> str:
        """Give the path of the file that holds an exercise."""
        return self.exercises[exercise].file or self.handed_in[0]

    def of_kind(self, kind: ExerciseKind) -> list[str]:
        """Name the exercises of one kind."""
        return [name for name, exercise in self.exercises.items() if exercise.kind is kind]

    @property
    def has_only_definitions(self) -> bool:
        """Say whether the work is one module, and every exercise is a function or a class."""
        return not self.modules and not any(exercise.kind for exercise in self.exercises.values())

    @property
    def tests(self) -> list[ImportedTest]:
        """List the tests of an imported assignment, exercise by exercise."""
        return [test for exercise in self.exercises.values() for test in exercise.tests]

    def barred(self, by_course: Iterable[str]) -> tuple[str, ...]:
        """Give those of the course's barred imports that are barred here."""
        return tuple(name for name in by_course if name not in self.allowed_imports)

    @property
    def items(self) -> dict[str, Exercise | Question]:
        """Give the exercises and then the questions, by name."""
        return {**self.exercises, **self.questions}

    @property
    def max_score(self) -> float:
        """Give the points of all the exercises and questions together."""
        return float(sum(item.points for item in self.items.values()))

    def prerequisites(self, name: str) -> set[str]:
        """Give every exercise that `name` needs, directly or not."""
        found: set[str] = set()
        waiting = list(self.exercises[name].needs)
        while waiting:
            need = waiting.pop()
            if need not in found:
                found.add(need)
                waiting += self.exercises[need].needs
        return found

    def in_prerequisite_order(self) -> list[Exercise]:
        """List the exercises so that each comes after those that it needs."""
        graph = {name: exercise.needs for name, exercise in self.exercises.items()}
        return [self.exercises[name] for name in TopologicalSorter(graph).static_order()]
