"""What judging yields. Everything here may be shown to the student it is about."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from autograder.model.answer import AnswerCell
from autograder.model.assignment import Assignment

MAX_PASSING_EXAMPLES = 4  # of one exercise, and each from another check


class Verdict(StrEnum):
    """How a check or an exercise ended."""

    PASSED = "passed"
    WRONG = "wrong"
    NOT_ATTEMPTED = "not_attempted"
    ERROR = "error"
    TIMEOUT = "timeout"
    MEMORY = "memory"


@dataclass(frozen=True)
class Place:
    """A line of the student's own source, looked up by number."""

    label: str  # "hw1.py, line 12"
    code: str


@dataclass(frozen=True)
class Pointer:
    """The line of the student's source that the evidence blames for a failure."""

    file: str
    cell: int | None  # in a notebook
    line: int  # counted from the top of the cell, if there is one
    code: str
    says: str  # a sentence on why it is this line, which never gives the fix

    @property
    def label(self) -> str:
        """Say where the student finds the line, as in `hw1.ipynb, cell 3, line 2`."""
        cell = "" if self.cell is None else f", cell {self.cell}"
        return f"{self.file}{cell}, line {self.line}"


@dataclass(frozen=True)
class Curves:
    """The student's values and the right ones, over the same x. None is a gap."""

    label: str
    x: list[float]
    actual: list[float | None]
    expected: list[float | None]


@dataclass(frozen=True)
class TreeNode:
    """A picture of a tree. `edge` labels the branch that leads here."""

    label: str
    children: list["TreeNode"] = field(default_factory=list)
    edge: str = ""
    marked: bool = False


@dataclass(frozen=True)
class Example:
    """A public check's last call and comparison, as short text."""

    call: str  # "cost(theta, X, y)"
    arguments: dict[str, str]
    what: str = ""  # which piece of the result was compared, when not all of it
    expected: str | None = None
    actual: str | None = None
    wanted: str = ""  # what was expected, in words, when it is no single value

    @property
    def heading(self) -> str:
        """Say what sort of thing `call` is."""
        if self.call.startswith("python "):
            return "Command"
        return "Call" if "(" in self.call else "Variable"


@dataclass(frozen=True)
class Diagnosis:
    """What a mistake seems to be, and a nudge that gives away no answer."""

    says: str
    nudge: str = ""
    mistake: str | None = None  # the id in `mistakes.py`; None for a general finding
    others: tuple["Diagnosis", ...] = ()  # further known mistakes in the same code

    @property
    def named(self) -> list["Diagnosis"]:
        """List each known mistake that is named, beginning with this one."""
        return [each for each in (self, *self.others) if each.mistake]


@dataclass(frozen=True)
class CheckResult:
    """The verdict of one check, and what the student may see of it."""

    title: str
    public: bool
    verdict: Verdict
    reason: str = ""  # a sentence, when it failed
    place: Place | None = None
    part: str = ""
    changed_arguments: bool = False  # if this is its only fault, the verdict is PASSED
    ran: bool = True  # False when an earlier check had crashed or used up the budget
    # The rest is filled in for public checks alone.
    example: Example | None = None
    printed: str = ""
    curves: Curves | None = None
    tree: TreeNode | None = None
    observed: Any = None  # how it failed, as JSON data: the key to a named mistake

    @property
    def ok(self) -> bool:
        """Say whether the check passed and left its arguments unchanged."""
        return self.verdict is Verdict.PASSED and not self.changed_arguments


@dataclass(frozen=True)
class ListedLine:
    """One line of the student's code, with what it did on an example."""

    number: int  # as the student's editor counts
    code: str
    values: list[str] = field(default_factory=list)  # "h = [0.5, 0.73]  shape (2,)"
    marked: bool = False


@dataclass(frozen=True)
class CodeListing:
    """One of the student's functions, or a top-level statement."""

    label: str  # "hw1.py" or "hw1.ipynb, cell 3"
    lines: list[ListedLine]


@dataclass(frozen=True)
class Walkthrough:
    """The student's own code, run line by line on one failing public example."""

    check: CheckResult  # with the example that the values belong to
    listings: list[CodeListing]
    shrunk: str = ""  # a sentence on how the check's example was cut down, if it was
    chain: list[Place] = field(default_factory=list)  # the calls that led to an error, outer first


@dataclass(frozen=True)
class PartResult:
    """The points that one part of an exercise earned."""

    name: str
    score: float
    max_score: float


@dataclass(frozen=True)
class ExerciseResult:
    """The verdict and score of one exercise, with its checks and why it failed."""

    name: str
    title: str
    verdict: Verdict
    score: float
    max_score: float
    checks: list[CheckResult] = field(default_factory=list)
    parts: list[PartResult] = field(default_factory=list)
    relied_on: list[str] = field(default_factory=list)
    diagnosis: Diagnosis | None = None
    shared_cause: str = ""  # a sentence on a function that breaks this exercise and another
    caused_by: list[str] = field(default_factory=list)  # failing exercises that it calls
    where: Pointer | None = None
    walkthrough: Walkthrough | None = None

    @property
    def mistakes(self) -> list[str]:
        """List the id of every known mistake that was named, the main one first."""
        return [each.mistake or "" for each in self.diagnosis.named] if self.diagnosis else []

    @property
    def first_failure(self) -> CheckResult | None:
        """Give the smallest failing public example, or else the first failing hidden check."""
        if self.walkthrough:
            return self.walkthrough.check

        def size(check: CheckResult) -> tuple[bool, bool, bool, int]:
            arguments = check.example.arguments.values() if check.example else ()
            unlike = check.verdict is not self.verdict
            return not check.ran, not check.public, unlike, sum(map(len, arguments))

        return min((check for check in self.checks if not check.ok), key=size, default=None)


@dataclass(frozen=True)
class Doubt:
    """A reason to hold a grade, and what settles it."""

    reason: str  # a sentence that is fit for the student
    remedy: str  # for staff: what to do, with the command
    exercise: str = ""  # if it is about this one alone, a score by hand for it settles it


@dataclass(frozen=True)
class Judgement:
    """All the automatic results for one work."""

    exercises: list[ExerciseResult] = field(default_factory=list)  # in the manifest's order
    repairs: list[str] = field(default_factory=list)  # what loading skipped or undid
    fault: str | None = None  # for staff alone: ours or a test's, so the grade is held
    doubts: list[Doubt] = field(default_factory=list)  # why these scores may not be the work's due
    chosen: int = 0  # which of the work's rivals was graded
    # For staff alone: what each question's code gave, where its student had not run it.
    outputs: dict[str, list[AnswerCell]] = field(default_factory=dict)

    @property
    def score(self) -> float:
        """Give the points of all the exercises together."""
        return sum(exercise.score for exercise in self.exercises)

    @property
    def has_failures(self) -> bool:
        """Say whether any exercise is not written, or fails a check."""
        return any(r.verdict is not Verdict.PASSED or r.first_failure for r in self.exercises)

    def to_fix_first(
        self, assignment: Assignment, settled: Collection[str] = ()
    ) -> ExerciseResult | None:
        """Give the failing exercise that the student should turn to first, if there is one.

        A mistake comes before unwritten work, one with a public example before one without, and a
        cause before what follows from it.
        An exercise in `settled` is chosen only as the cause of another's failure.
        """
        failing = {r.name: r for r in self.exercises if r.verdict is not Verdict.PASSED}

        def rank(name: str) -> tuple[bool, bool, bool]:
            result, failure = failing[name], failing[name].first_failure
            is_unwritten = result.verdict is Verdict.NOT_ATTEMPTED and not result.where
            is_hidden = bool(failure and not failure.public)
            return result.score >= result.max_score, is_unwritten, is_hidden

        unsettled = [n for n in assignment.exercises if n in failing and n not in settled]
        if not unsettled:
            return None
        first = min(unsettled, key=rank)
        as_urgent = {name for name in unsettled if rank(name)[:2] == rank(first)[:2]}
        others = [e.name for e in assignment.in_prerequisite_order() if e.name in failing]
        while True:
            others.remove(first)
            causes = {*failing[first].caused_by, *(assignment.prerequisites(first) & as_urgent)}
            if causes.isdisjoint(others):
                return failing[first]
            first = next(name for name in others if name in causes)
