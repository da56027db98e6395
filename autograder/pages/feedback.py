"""One student's feedback page. This module chooses what to show; the template words it."""

from collections.abc import Mapping
from functools import lru_cache

from markupsafe import Markup

from autograder.model.grade import Grade, HoldKind, Mark, Status
from autograder.model.judgement import ExerciseResult, Verdict
from autograder.model.rubric import Annotations
from autograder.pages.items import FeedbackItem
from autograder.pages.outline import outline_of
from autograder.pages.pictures import draw_curves, draw_tree
from autograder.pages.templating import environment, macros, render

# A new submission can settle these holds. Only staff can settle the others.
_ABOUT_THE_FILES = frozenset(
    [HoldKind.UNREAD, HoldKind.DOUBT, HoldKind.STUB, HoldKind.DRAFT, HoldKind.PARTNERS_DIFFER]
)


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
        outline=outline_of(list(exercises.values()), exercises.get(first or "")),
        repairs=grade.repairs + (judgement.repairs if judgement else []),
        is_about_files=any(hold.kind in _ABOUT_THE_FILES for hold in grade.holds),
        card=_card,
        advised=_advised(results, first),
    )


def load_templates() -> None:
    """Load the page's templates ahead of the first page."""
    for template in ("base.html", "feedback.html", "exercise.html"):
        environment().get_template(template)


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


def fix_first(grade: Grade) -> str | None:
    """Name the exercise to fix first. One that has its full points, as by a mark, is settled."""
    if not grade.judgement:
        return None
    settled = [n for n, r in grade.results.items() if (grade.points(n) or 0) >= r.max_score]
    first = grade.judgement.to_fix_first(grade.assignment, settled)
    return first.name if first else None
