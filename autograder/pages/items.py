"""An exercise or a question as a page shows it: its points, and its checks in groups."""

from dataclasses import dataclass, field

from autograder.model.grade import Mark
from autograder.model.judgement import MAX_PASSING_EXAMPLES, CheckResult, ExerciseResult, Verdict
from autograder.model.rubric import Annotations


@dataclass(frozen=True)
class CheckGroup:
    """The parametrised cases of one check."""

    title: str
    public: bool
    cases: list[CheckResult]

    @property
    def failures(self) -> list[CheckResult]:
        """List the cases that ran and failed."""
        return [case for case in self.cases if case.ran and not case.ok]

    @property
    def state(self) -> str:
        """Name the style of its line: "good", "bad", or "idle" if some case did not run."""
        if self.failures:
            return "bad"
        return "good" if all(case.ran for case in self.cases) else "idle"


@dataclass(frozen=True)
class FeedbackItem:
    """An exercise or a written question, with the points that count."""

    name: str
    title: str
    points: float | None
    max_points: float
    mark: Mark
    result: ExerciseResult | None = field(hash=False)
    annotations: Annotations

    @property
    def state(self) -> str:
        """Name the style of its card: "good", "part", "bad", or "idle" if unmarked or unwritten."""
        if self.points is None:
            return "idle"
        is_failed_practice = (
            not self.max_points and self.result and self.result.verdict is not Verdict.PASSED
        )
        if self.points >= self.max_points and not is_failed_practice:
            return "good"
        if self.points > 0:
            return "part"
        return "idle" if self.result and self.result.verdict is Verdict.NOT_ATTEMPTED else "bad"

    @property
    def has_staff_input(self) -> bool:
        """Say whether staff gave it a mark or a comment."""
        return self.mark != Mark() or self.annotations != Annotations()

    @property
    def checks(self) -> list[CheckGroup]:
        """List its checks, with the cases of each together."""
        return check_groups(self.result) if self.result else []

    @property
    def pictured(self) -> CheckResult | None:
        """Give the failing example if it has a picture, or else another failing check that has."""
        checks = [self.result.first_failure, *self.result.checks] if self.result else []
        return next((c for c in checks if c and not c.ok and (c.curves or c.tree)), None)

    @property
    def passing_examples(self) -> list[CheckResult]:
        """List one passing example from each of the first public checks that have one."""
        passing = ([c for c in group.cases if c.ok and c.example] for group in self.checks)
        return [cases[0] for cases in passing if cases][:MAX_PASSING_EXAMPLES]


def check_groups(result: ExerciseResult) -> list[CheckGroup]:
    """Group an exercise's results by check, so that parametrised cases are together."""
    cases: dict[tuple[str, bool], list[CheckResult]] = {}
    for check in result.checks:
        cases.setdefault((check.title, check.public), []).append(check)
    return [CheckGroup(title, public, group) for (title, public), group in cases.items()]
