"""One student's feedback page. This module chooses what to show; the template words it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from markupsafe import Markup

from autograder.model.grade import Grade, HoldKind, Mark, Status
from autograder.model.judgement import CheckResult, ExerciseResult, Verdict
from autograder.model.rubric import Annotations
from autograder.pages.pictures import draw_curves, draw_tree
from autograder.pages.templating import macros, render

_MAX_PASSING_EXAMPLES = 4
# A new submission can settle these holds. Only staff can settle the others.
_ABOUT_THE_FILES = frozenset(
    [HoldKind.UNREAD, HoldKind.DOUBT, HoldKind.STUB, HoldKind.DRAFT, HoldKind.PARTNERS_DIFFER]
)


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
        if self.points >= self.max_points:
            return "good"
        if self.points > 0:
            return "part"
        return "idle" if self.result and self.result.verdict is Verdict.NOT_ATTEMPTED else "bad"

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
        return [cases[0] for cases in passing if cases][:_MAX_PASSING_EXAMPLES]


def feedback_page(grade: Grade, course_title: str) -> str:
    """Give the HTML of one student's feedback page."""
    judgement = grade.judgement if grade.status is Status.GRADED else None
    results = grade.results if judgement else {}

    def item(name: str, title: str, most: float) -> FeedbackItem:
        mark, given = grade.marks.get(name, Mark()), grade.annotations.get(name, Annotations())
        return FeedbackItem(name, title, grade.points(name), most, mark, results.get(name), given)

    assignment = grade.assignment
    exercises = {e.name: item(e.name, e.title, e.points) for e in assignment.exercises.values()}
    first = fix_first(grade) if judgement else None
    return render(
        "feedback.html",
        grade=grade,
        course_title=course_title,
        exercises=list(exercises.values()),
        questions=[item(q.name, q.prompt, q.points) for q in assignment.questions.values()],
        first=exercises.get(first or ""),
        repairs=grade.repairs + (judgement.repairs if judgement else []),
        is_about_files=any(hold.kind in _ABOUT_THE_FILES for hold in grade.holds),
        card=_card,
        advised=_advised(results, first),
    )


def _advised(results: Mapping[str, ExerciseResult], first: str | None) -> set[str | None]:
    """Name the exercises whose cards say how to find a hidden fault: one for each kind of fault."""
    kinds: dict[Verdict, str] = {}
    for name, result in results.items():
        if result.first_failure and not result.first_failure.public:
            kinds.setdefault(result.first_failure.verdict, name)
    return {first, *kinds.values()}


@lru_cache(maxsize=256)
def _card(item: FeedbackItem, advises: bool) -> Markup:
    """Draw an item's card. It is cached, since most of a class has the same result."""
    return Markup(macros("exercise.html").exercise(item, draw_curves, draw_tree, advises))


def check_groups(result: ExerciseResult) -> list[CheckGroup]:
    """Group an exercise's results by check, so that parametrised cases are together."""
    cases: dict[tuple[str, bool], list[CheckResult]] = {}
    for check in result.checks:
        cases.setdefault((check.title, check.public), []).append(check)
    return [CheckGroup(title, public, group) for (title, public), group in cases.items()]


def fix_first(grade: Grade) -> str | None:
    """Name the exercise to fix first. One that has its full points, as by a mark, is settled."""
    if not grade.judgement:
        return None
    settled = [n for n, r in grade.results.items() if (grade.points(n) or 0) >= r.max_score]
    first = grade.judgement.to_fix_first(grade.assignment, settled)
    return first.name if first else None
