"""Checks work against a release's public suite, with the engine that gives the final grade."""

from autograder.checks.suite import Check
from autograder.desk.folder import Folder
from autograder.errors import GraderError
from autograder.grading.judge import judge
from autograder.results import Judgement
from autograder.sandbox.spawned import Spawner
from autograder.work import Work


def check_work(
    folder: Folder, spawner: Spawner, checks: list[Check], work: Work, only: str | None
) -> Judgement:
    """With `only`, its prerequisites are checked too, so that it is not blamed for their slips."""
    wanted = {only, *folder.assignment.prerequisites(only)} if only else folder.assignment.exercises
    chosen = [check for check in checks if check.exercise in wanted]
    judgement = judge(work, folder.facilities(spawner.start), chosen, folder.known)
    if judgement.fault:
        raise GraderError(f"The checks could not be run. {judgement.fault}")
    results = [result for result in judgement.exercises if only in (None, result.name)]
    if not results:
        raise GraderError(f"`{only}` has no public checks. The handout says what it should do.")
    return Judgement(results, judgement.repairs)
