"""The term report: one page for staff, with every total and who is falling behind."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from autograder.base.files import write_atomically
from autograder.base.wording import joined, number
from autograder.course.directory import Course
from autograder.model.term import Standing, Term, TermAssignment, TermRow
from autograder.pages.templating import inline_script, render

LOW_TOTAL = 60  # percent
STEEP_FALL = 25  # points of percent, below the mean of the student's earlier scores


@dataclass(frozen=True)
class AssignmentFigures:
    """How the class stands on one assignment."""

    place: TermAssignment
    standings: Counter[Standing]
    mean: float | None  # of the work that has a score


def write_term_report(course: Course, term: Term) -> Path:
    """Write the term report, and give its path."""
    totals = [row.total for row in term.rows if row.total is not None]
    collected = {place.name for place in term.assignments if place.is_collected}
    signs = {row.person: warning_signs(row, collected) for row in term.rows}
    behind = [row for row in term.rows if signs[row.person]]
    script, script_hash = inline_script("report.js")
    page = render(
        "term.html",
        course_title=course.settings.title,
        term=term,
        mean=fmean(totals) if totals else None,
        median=median(totals) if totals else None,
        figures=[_figures(term, place) for place in term.assignments],
        behind=sorted(behind, key=lambda row: (row.total is None, row.total)),
        signs=signs,
        held=[row for row in term.rows if row.named(Standing.HELD)],
        has_slip_days=any(row.slip_balance for row in term.rows),
        low_total=LOW_TOTAL,
        steep_fall=STEEP_FALL,
        script=script,
        script_hash=script_hash,
    )
    # An assignment may be called `term`, and its report has that name.
    is_taken = any(place.name.lower() == "term" for place in term.assignments)
    path = course.root / "reports" / ("whole-term.html" if is_taken else "term.html")
    write_atomically(path, page)
    return path


def warning_signs(row: TermRow, collected: set[str]) -> list[str]:
    """Say why a student seems to be falling behind. The list is empty if they do not."""
    signs = []
    if row.total is not None and round(row.total, 2) < LOW_TOTAL:
        signs.append(f"a total under {LOW_TOTAL}")
    if missing := [name for name in row.named(Standing.MISSING) if name in collected]:
        signs.append(f"nothing handed in for {joined(missing)}")
    if len(graded := row.named(Standing.GRADED)) > 1:
        *earlier, latest = (row.scores[name].percent for name in graded)
        if max(earlier[-1], latest) < LOW_TOTAL:
            signs.append(f"under {LOW_TOTAL} on both {joined(graded[-2:])}")
        elif fmean(earlier) - latest >= STEEP_FALL:
            signs.append(
                f"{number(latest, 1)} on {graded[-1]}, down from {number(fmean(earlier), 1)}"
            )
    return signs


def _figures(term: Term, place: TermAssignment) -> AssignmentFigures:
    entries = [row.entries[place.name] for row in term.rows]
    scored = [
        e.percent for e in entries if e.percent is not None and e.standing is not Standing.MISSING
    ]
    standings = Counter(entry.standing for entry in entries)
    return AssignmentFigures(place, standings, fmean(scored) if scored else None)
