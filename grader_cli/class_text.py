"""Words and tables about a class, shared by the commands that grade and inspect one."""

from collections.abc import Iterable, Sequence
from unicodedata import east_asian_width

import click

from autograder.records.attention import Concern, Kind
from autograder.standing import Standing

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


def say(line: str = "", *, err: bool = False) -> None:
    """Students choose names and file names, which must not steer the terminal."""
    click.echo("".join(char if char.isprintable() else " " for char in line), err=err)


def number(value: float | None) -> str:
    return "-" if value is None else f"{round(value, 2):.10g}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def result(standing: Standing) -> str:
    if standing.score is None:
        return f"{standing.status}. {standing.reason}".strip()
    return f"{number(standing.score)} / {number(standing.assignment.max_score)}"


def say_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (text + " " * (w - _width(text)) for text, w in zip(row, widths, strict=True) if w)
        say(f"  {'  '.join(cells)}".rstrip())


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


def _width(text: str) -> int:
    return len(text) + sum(east_asian_width(char) in "WF" for char in text)
