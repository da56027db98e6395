"""A student's result, and what needs a person, as several commands print them."""

from collections.abc import Iterable

from autograder.records.attention import Concern, Kind
from autograder.standing import Standing
from autograder.wording import number
from grader_cli.terminal import say

_NEXT_STEP = {
    Kind.UNGRADED: "grader grade {name}",
    Kind.REGRADE: "preview it with: grader grade {name} --dry-run",
    Kind.HELD: "collect a corrected file, or: grader adjust {name} STUDENT --score S",
    Kind.STALE: "confirm or --clear with: grader adjust {name} STUDENT --exercise E",
    Kind.PENDING: "in formgrader, or: grader adjust {name} STUDENT --exercise Q --score S",
    Kind.LATE: "no penalty until: grader adjust {name} STUDENT --days-late N",
    Kind.UNLISTED: "grader roster FILE",
    Kind.TWICE: "each has a score of its own",
    Kind.EXTENSION: "if mistyped: grader extend {name} STUDENT --days 0",
    Kind.MISSING: "nothing handed in",
}


def score_or_status(standing: Standing) -> str:
    if standing.score is None:
        return f"{standing.status}. {standing.reason}".strip()
    return f"{number(standing.score)} / {number(standing.assignment.max_score)}"


def say_concerns(name: str, concerns: Iterable[Concern], *, most: int | None = None) -> None:
    """Grouped by kind, then by detail, so that one cause in 200 students is one line."""
    groups: dict[Kind, dict[str, list[str]]] = {kind: {} for kind in Kind}
    for concern in sorted(concerns, key=lambda concern: concern.student):
        detail = concern.detail.strip().rpartition("\n")[2]
        groups[concern.kind].setdefault(detail, []).append(concern.student)
    for kind, by_detail in groups.items():
        if total := sum(map(len, by_detail.values())):
            say(f"{kind}: {total} ({_NEXT_STEP[kind].format(name=name)})")
        for detail, students in list(by_detail.items())[:most]:
            rest = len(students) - len(students[:most])
            who = ", ".join(students[:most]) + (f" and {rest} more" if rest else "")
            say(f"  {who}: {detail}" if detail else f"  {who}")
        if most and len(by_detail) > most:
            say(f"  `grader status {name}` lists the rest.")
