"""The class report: one page for staff, with each student's code in a folder beside it."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.suite_files import starter_files
from autograder.intake.imported import work_in_texts
from autograder.pages.report.clusters import Cluster
from autograder.pages.report.draft import draft_entry
from autograder.pages.report.fingerprints import Fingerprinter
from autograder.pages.report.similarity import Index, Lead, side_by_side
from autograder.pages.report.tally import STRONG_SHARE, SUSPECT_SHARE, ClassTally
from autograder.pages.templating import inline_script, render
from autograder.records.class_records import ClassRecords

_CLUSTERS_SHOWN = 20
_DRAFTS_TRIED = 5
_LEADS_PER_PAGE = 20


@dataclass(frozen=True)
class Draft:
    """A proposed entry for `mistakes.py`, and the student whose code it is made from."""

    student: str
    code: str  # empty if it cannot stand alone


def write_report(
    class_records: ClassRecords, progress: Callable[[int, int], None] = lambda done, total: None
) -> Path:
    """Write the class report and the pages that it links to, and give the report's path."""
    course, name = class_records.course, class_records.assignment.name
    if not class_records.origins:
        raise GraderError(f"Nobody has handed in {name}. Run `grader grade {name} SOURCE` first.")
    assignment, folder = class_records.assignment, course.root / "reports" / name
    shared = {"assignment": assignment, "course_title": course.settings.title}
    stale_pages = set(folder.glob("*/*.html"))

    def write(path: Path, template: str, **values: Any) -> Path:
        write_atomically(path, render(template, **shared, people=class_records.people, **values))
        stale_pages.discard(path)
        return path

    given = starter_files(course, assignment)
    starter = work_in_texts(assignment, given, given)
    by_name = assignment.has_only_definitions and not assignment.imported
    fingerprinter = Fingerprinter(assignment.exercises if by_name else None, starter)
    tally, index = ClassTally(assignment), Index()
    for done, record in enumerate(class_records.records(), 1):
        tally.add(record.grade, has_code=bool(record.attempt))
        if record.attempt:
            student, work = record.person.id, record.attempt.work
            if record.person == record.group.members[0]:  # or partners would be found alike
                index.add(student, fingerprinter.passages(work))
            write(folder / "code" / f"{student}.html", "code.html", student=student, work=work)
        progress(done, len(class_records.people))

    leads = index.leads()
    starts = range(0, len(leads), _LEADS_PER_PAGE)

    def compared(start: int) -> Iterator[tuple[Lead, Any]]:
        for lead in leads[start : start + _LEADS_PER_PAGE]:
            works = filter(None, map(class_records.work, lead.students[:2]))
            yield lead, side_by_side(lead, [list(fingerprinter.passages(work)) for work in works])

    for page, start in enumerate(starts[1:], 2):
        path = folder / "similar" / f"{page}.html"
        write(path, "similar.html", leads=compared(start), page=page, pages=len(starts))
    unnamed = [cluster for cluster in tally.clusters if not cluster.finding]
    general = [cluster for cluster in tally.clusters if cluster.finding]

    def drafted(clusters: list[Cluster]) -> list[tuple[Cluster, Draft]]:
        return [(each, _draft(class_records, each)) for each in clusters[:_CLUSTERS_SHOWN]]

    script, script_hash = inline_script("report.js")
    report = write(
        folder.with_name(f"{name}.html"),
        "report.html",
        tally=tally,
        strong_share=STRONG_SHARE,
        suspect_share=SUSPECT_SHARE,
        median=statistics.median(tally.scores or [0]),
        clusters=drafted(unnamed),
        general=[pair for pair in drafted(general) if pair[1].code],
        further_clusters=unnamed[_CLUSTERS_SHOWN:],
        leads=compared(0),
        lead_count=len(leads),
        in_a_lead={student for lead in leads for student in lead.students},
        pages=len(starts),
        has_feedback=lambda who: course.feedback_page(name, who).exists(),
        script=script,
        script_hash=script_hash,
    )
    for path in stale_pages:
        path.unlink(missing_ok=True)
    return report


def _draft(class_records: ClassRecords, cluster: Cluster) -> Draft:
    """Give the shortest draft that the code of the cluster's first few students makes."""
    assignment, drafts = class_records.assignment, []
    for student in [] if assignment.imported else cluster.students[:_DRAFTS_TRIED]:
        work = class_records.work(student)
        code = work and draft_entry(work, cluster.exercise, assignment.exercises, assignment.name)
        if code:
            drafts.append(Draft(student, code))
    return min(drafts, key=lambda d: len(d.code), default=Draft(cluster.students[0], ""))
