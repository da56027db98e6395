"""Audits an imported assignment: does it still give the original scores, and is it strict?"""

from contextlib import closing

from autograder.authoring.importing.building import refresh, released_paths
from autograder.authoring.importing.comparing import Comparer, as_work, own_setup
from autograder.authoring.importing.formats import importer_of
from autograder.authoring.importing.importer import MutantFiles
from autograder.authoring.release.leaks import find_leaks
from autograder.authoring.verify.report import (
    AuditOptions,
    AuditReport,
    AuditRow,
    Problem,
    Progress,
    chosen_exercises,
)
from autograder.authoring.verify.waivers import read_waivers, survivor
from autograder.base.digests import digest
from autograder.course.cache import Cache
from autograder.course.directory import Course
from autograder.course.environment import missing_requirements
from autograder.course.listing import read_listing
from autograder.model.judgement import Verdict
from autograder.workers.job import Job
from autograder.workers.keys import CacheKeys
from autograder.workers.machine import usable_cores
from autograder.workers.pool import LocalPool

_SURVIVORS = "(not caught)"  # the row of the mutants that nothing catches
_ENTRY = "catchers"


def verify_imported(
    course: Course, name: str, options: AuditOptions, progress: Progress
) -> AuditReport:
    """Audit an imported assignment. Raises GraderError if a file cannot be used at all."""
    report = AuditReport(name, {}, 0, 0, is_whole=not options.exercises)
    if missing := missing_requirements(course.assignment(name)):
        report.problems.append(Problem(missing))
        return report
    refresh(course, name)
    assignment, files = course.assignment(name), course.files(name)
    exercises, report.beside = chosen_exercises(assignment, options.exercises), assignment.beside
    paths = released_paths(assignment, read_listing(files.public))
    public = {f"assignments/{name}/{path}": (files.public / path).read_bytes() for path in paths}
    report.problems += [Problem(str(leak)) for leak in find_leaks(course, name, public)]
    differing = Comparer(course, name).compare().differing
    differing = {exercise: why for exercise, why in differing.items() if exercise in exercises}
    fix = f"Change it, or list it under `beside` or `left_out` in {files.manifest}."
    report.problems += [Problem(f"{why} {fix}", exercise) for exercise, why in differing.items()]
    if not differing:
        report.tallies = {exercise: AuditRow() for exercise in exercises}
        _try_mutants(course, report, options, progress)
        report.complete = True
    return report


def _try_mutants(
    course: Course, report: AuditReport, options: AuditOptions, progress: Progress
) -> None:
    assignment, files = course.assignment(report.name), course.files(report.name)
    mutants = list(importer_of(assignment).mutants(files, assignment))
    waivers = read_waivers(files.waivers)
    catchers = _catchers(course, report, mutants, options, progress)
    for mutant, catcher in zip(mutants, catchers, strict=True):
        if catcher is None or not (catcher or report.is_whole):
            continue  # a test that was left out may catch it
        row = report.tallies.setdefault(catcher or _SURVIVORS, AuditRow())
        row.mutants += 1
        row.killed += bool(catcher)
        row.waived += not catcher and mutant.change in waivers
        if not catcher and mutant.change not in waivers:
            file = f"solutions/{report.name}/waivers.toml"
            report.problems.append(survivor(mutant.change, mutant.where, _SURVIVORS, file))


def _catchers(
    course: Course,
    report: AuditReport,
    mutants: list[MutantFiles],
    options: AuditOptions,
    progress: Progress,
) -> list[str | None]:
    """Name the first exercise that each mutant fails, or "". None is one that cannot be graded."""
    assignment, setup = course.assignment(report.name), own_setup(course, report.name)
    cache, keys = Cache.of(course.root, report.name), CacheKeys(setup, assignment)
    key = digest([keys.everything(), options.exercises])
    known = {} if options.force else cache.get(_ENTRY, key, dict[str, str]) or {}
    names = [digest(mutant.files) for mutant in mutants]
    with closing(LocalPool(setup, usable_cores())) as pool:
        futures = {
            name: pool.submit(Job(as_work(course, assignment, each.files), only=options.exercises))
            for name, each in zip(names, mutants, strict=True)
            if name not in known
        }
        for done, (name, future) in enumerate(futures.items(), 1):
            judgement = future.result()
            failing = (r.name for r in judgement.exercises if r.verdict is not Verdict.PASSED)
            if judgement.fault:
                report.problems.append(Problem("A mutant cannot be graded:", code=judgement.fault))
            else:
                known[name] = next(failing, "")
            progress(done, len(futures))
    if keys.are_current():
        cache.put(_ENTRY, key, known)
    return [known.get(name) for name in names]
