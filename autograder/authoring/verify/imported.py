"""Audits an imported assignment: does it still give the original scores, and is it strict?"""

from contextlib import closing

from autograder.authoring.importing.building import refresh, released_paths
from autograder.authoring.importing.comparing import Comparer, as_work, own_setup
from autograder.authoring.importing.formats import importer_of
from autograder.authoring.importing.importer import MutantFiles
from autograder.authoring.release.leaks import find_leaks
from autograder.authoring.verify.audit import AuditReport, AuditRow, Progress
from autograder.authoring.verify.trials import Problem
from autograder.authoring.verify.waivers import read_waivers, waiver_text
from autograder.course.directory import Course
from autograder.course.environment import missing_requirements
from autograder.course.listing import read_listing
from autograder.model.judgement import Verdict
from autograder.workers.job import Job
from autograder.workers.pool import LocalPool, usable_cores

_SURVIVORS = "(no test)"  # the row of the mutants that nothing catches


def verify_imported(course: Course, name: str, progress: Progress) -> AuditReport:
    """Audit an imported assignment. Raises GraderError if a file cannot be used at all."""
    report = AuditReport(name, {}, 0, 0)
    if missing := missing_requirements(course.assignment(name)):
        report.problems.append(Problem(missing))
        return report
    refresh(course, name)
    assignment, files = course.assignment(name), course.files(name)
    paths = released_paths(assignment, read_listing(files.public))
    public = {f"assignments/{name}/{path}": (files.public / path).read_bytes() for path in paths}
    report.problems += [Problem(str(leak)) for leak in find_leaks(course, name, public)]
    differing = Comparer(course, name).compare().differing
    fix = f"Change it, or list it under `beside` or `left_out` in {files.manifest}."
    report.problems += [Problem(f"{why} {fix}", exercise) for exercise, why in differing.items()]
    if not differing:
        report.tallies = {exercise: AuditRow() for exercise in assignment.exercises}
        _try_mutants(course, report, progress)
        report.complete = True
    return report


def _try_mutants(course: Course, report: AuditReport, progress: Progress) -> None:
    assignment, files = course.assignment(report.name), course.files(report.name)
    mutants = list(importer_of(assignment).mutants(files, assignment))
    waivers = read_waivers(files.waivers)
    with closing(LocalPool(own_setup(course, report.name), usable_cores())) as pool:
        futures = [pool.submit(Job(as_work(course, assignment, each.files))) for each in mutants]
        for done, (mutant, future) in enumerate(zip(mutants, futures, strict=True), 1):
            judgement = future.result()
            failing = (r.name for r in judgement.exercises if r.verdict is not Verdict.PASSED)
            catcher = next(failing, None)
            row = report.tallies.setdefault(catcher or _SURVIVORS, AuditRow())
            row.mutants += 1
            row.killed += bool(catcher)
            row.waived += not catcher and mutant.change in waivers
            if judgement.fault:
                report.problems.append(Problem("A mutant cannot be graded:", code=judgement.fault))
            elif not catcher and mutant.change not in waivers:
                report.problems.append(_survivor(mutant, report.name))
            progress(done, len(mutants))


def _survivor(mutant: MutantFiles, name: str) -> Problem:
    says = (
        "A mutant gets full marks. Add a test that it fails. If it is as right as the solution, "
        f"paste the waiver into solutions/{name}/waivers.toml and give the reason."
    )
    change = mutant.change
    diff = f"@@ {mutant.where}\n- {change.original}\n+ {change.mutant}"
    return Problem(says, _SURVIVORS, f"{diff}\n\n{waiver_text(change)}")
