"""A student's result, and what needs a person, as several commands print them."""

import shlex
from collections.abc import Iterable
from statistics import fmean

from autograder.base.wording import joined, number
from autograder.model.grade import Grade, HoldKind
from autograder.staff.status import Concern, hold_concerns
from grader_cli.terminal import say

_PLACES = {kind.value: place for place, kind in enumerate(HoldKind)}


def score_or_status(grade: Grade) -> str:
    """Give a score such as `8 / 10`, or else the status and its reason."""
    if grade.score is None:
        return f"{grade.status}. {grade.reason}".strip()
    return f"{number(grade.score)} / {number(grade.assignment.max_score)}"


def mean_sentence(scores: list[float], out_of: float) -> str:
    """Give the class's mean as a sentence to append to a line, or "" if nobody has a score."""
    return f" Mean {number(fmean(scores))} of {number(out_of)}." if scores else ""


def say_moved_slip_days(later: list[str]) -> None:
    """Print which later assignments a change has reached through slip days."""
    if later:
        say(f"This moves slip days, so the feedback on {joined(later)} has changed too.")


def say_holds(name: str, grades: Iterable[Grade], *, err: bool = False) -> None:
    """Print who is held and why, with the command that settles it."""
    concerns = [concern for grade in grades for concern in hold_concerns(grade)]
    say_concerns(name, concerns, most=20, err=err)


def say_concerns(
    name: str, concerns: Iterable[Concern], *, most: int | None = None, err: bool = False
) -> None:
    """Print concerns by kind and remedy, then by detail, so that one cause is one line."""
    groups: dict[tuple[str, str], dict[str, list[str]]] = {}
    for concern in sorted(concerns, key=_order):
        detail = concern.detail.strip().rpartition("\n")[2]
        by_detail = groups.setdefault((concern.kind, concern.remedy), {})
        by_detail.setdefault(detail, []).append(concern.student)
    for (kind, remedy), by_detail in groups.items():
        everyone = {student for students in by_detail.values() for student in students}
        if len(everyone) == 1:
            remedy = remedy.replace("STUDENT", shlex.quote(min(everyone)))
        say(f"{kind}: {len(everyone)} ({remedy})", err=err)
        for detail, students in list(by_detail.items())[:most]:
            rest = len(students) - len(students[:most])
            who = ", ".join(students[:most]) + (f" and {rest} more" if rest else "")
            say(f"  {who}: {detail}" if detail else f"  {who}", err=err)
        if most and len(by_detail) > most:
            say(f"  `grader status {name}` lists the rest.", err=err)


def _order(concern: Concern) -> tuple[int, bool, str, str]:
    place = _PLACES.get(concern.kind, len(_PLACES))
    return place, not concern.blocks, concern.kind, concern.student
