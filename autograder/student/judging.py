"""Checks work against a release's public suite, with the engine that gives the final grade."""

from contextlib import closing
from dataclasses import replace

from autograder.base.errors import GraderError
from autograder.judge.explain.naming import MistakeBook
from autograder.judge.imported.suite import SuitePlace
from autograder.judge.rivals import judge_best
from autograder.model.judgement import Judgement
from autograder.model.work import Work
from autograder.sandbox.launch.spawned import Spawner
from autograder.student.folder import Folder
from autograder.student.preview import Preview
from autograder.suites.check import Check


def check_work(
    folder: Folder, spawner: Spawner, checks: list[Check], work: Work, only: str | None
) -> Judgement:
    """Judge work on the public checks, as the grader's installation would run it.

    With `only`, its prerequisites are checked too, so that it is not blamed for their slips.
    """
    if folder.assignment.imported:
        return _check_imported(folder, spawner, work, only)
    wanted = {only, *folder.assignment.prerequisites(only)} if only else set()
    previews = [Preview(folder, version) for version in work.versions]
    rivals = (replace(r, work=p.work) for r, p in zip(work.rivals, previews, strict=False))
    previewed = replace(previews[0].work, rivals=tuple(rivals))
    setup = folder.setup(spawner.start)
    book = MistakeBook.of(folder.starter.values(), folder.known)
    judgement = judge_best(previewed, setup, checks, book, only=wanted)
    if judgement.fault:
        raise GraderError(f"The checks could not be run. {judgement.fault}")
    results = [result for result in judgement.exercises if only in (None, result.name)]
    if not results:
        raise GraderError(f"`{only}` has no public checks. The handout says what it should do.")
    preview = previews[judgement.chosen]
    if first := replace(judgement, exercises=results).to_fix_first(folder.assignment):
        from autograder.judge.explain.native import explain_exercises  # slow to import

        stubs, written = list(folder.starter.values()), preview.written
        judgement = explain_exercises(
            judgement, preview.work, setup, checks, stubs, only=[first.name], written=written
        )
        results = [result for result in judgement.exercises if only in (None, result.name)]
    return preview.restored(replace(judgement, exercises=results))


def _check_imported(folder: Folder, spawner: Spawner, work: Work, only: str | None) -> Judgement:
    from autograder.judge.imported.formats import open_suite

    if not folder.assignment.exercises:
        return Judgement(repairs=["This assignment has no public tests, so nothing was checked."])
    with closing(
        open_suite(SuitePlace(folder.assignment, folder.path, None, folder.barred))
    ) as suite:
        judgement = suite.judge(work, spawner.start, None, [only] if only else [])
    if judgement.fault:
        raise GraderError(f"The checks could not be run. {judgement.fault}")
    return judgement
