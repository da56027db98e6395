"""Arranges a long list of exercises, so that a feedback page shows each problem once."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from autograder.model.judgement import ExerciseResult, Verdict
from autograder.pages.items import FeedbackItem

MOST_IN_A_PLAIN_LIST = 20
_MOST_PROBLEMS_OPEN = 8


@dataclass(frozen=True)
class AlikeFailures:
    """An exercise that is shown in full, and those that fail at its line or with its message."""

    first: FeedbackItem
    others: list[FeedbackItem] = field(default_factory=list)


@dataclass(frozen=True)
class PageOutline:
    """A long assignment's exercises, by what the student needs to do about them."""

    problems: list[AlikeFailures]
    further_problems: list[AlikeFailures]
    marked: list[FeedbackItem]  # staff have something to say about these
    unwritten: list[FeedbackItem]
    passed: list[FeedbackItem]


def outline_of(items: Sequence[FeedbackItem], first: FeedbackItem | None) -> PageOutline | None:
    """Arrange the exercises with `first` leading, or give None if they are few enough to list."""
    if len(items) <= MOST_IN_A_PLAIN_LIST:
        return None
    marked, unwritten, passed = [], [], []
    by_cause: dict[Hashable, AlikeFailures] = {}
    for item in sorted(items, key=lambda item: item is not first):
        if item.has_staff_input or not item.result:
            marked.append(item)
        elif item.result.verdict is Verdict.PASSED:
            passed.append(item)
        elif item.result.verdict is Verdict.NOT_ATTEMPTED and not item.result.where:
            unwritten.append(item)
        elif (cause := cause_of(item.result)) in by_cause:
            by_cause[cause].others.append(item)
        else:
            by_cause[cause] = AlikeFailures(item)
    problems = list(by_cause.values())
    most = _MOST_PROBLEMS_OPEN
    return PageOutline(problems[:most], problems[most:], marked, unwritten, passed)


def cause_of(result: ExerciseResult) -> Hashable:
    """Give a key that is equal for exercises that fail at one line, or with one message."""
    failure = result.first_failure
    if result.where:
        return result.where.label
    return (failure.public, failure.reason, failure.place) if failure else result.name
