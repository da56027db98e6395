"""Grades the one submission in Gradescope's directory layout."""

import json
import os
import sys
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.base.wording import counted
from autograder.course.directory import Course
from autograder.course.suite_files import starter_files
from autograder.gradescope.results import results
from autograder.intake.choose import find_work
from autograder.lms.downloads.download import read_folder
from autograder.model.grade import Grade, Lateness, Person, Status
from autograder.model.judgement import Judgement
from autograder.model.submission import Origin
from autograder.model.work import Work
from autograder.records.holds import hold_for
from autograder.sandbox.confine.support import can_confine, require_confinement
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.worker import Worker

_NOBODY = 65534
_METADATA = "submission_metadata.json"


def grade(root: Path) -> Grade:
    """Grade the submission under `root`, which is laid out like Gradescope's `/autograder`."""
    course = Course.open(root / "source" / "course")
    course.require_records()
    (name,) = (folder.name for folder in (course.root / "solutions").iterdir())
    assignment, submission = (
        course.assignment(name),
        read_folder(root / "submission", Origin("student")),
    )
    choice = find_work(submission, assignment, starter_files(course, assignment))
    grade = Grade(assignment, Person("student"), Status.HELD, choice.held)
    if not choice.work:
        return grade
    judgement = _judge(root, course, name, choice.work)
    if judgement.fault:
        print(judgement.fault)  # standard output is shown to staff alone
        return replace(grade, reason="The fault is the grader's. Tell the course staff.")
    for doubt in judgement.doubts:
        print(doubt.remedy)
    return replace(
        grade,
        status=Status.GRADED,
        judgement=judgement,
        repairs=choice.repairs,
        ignored=choice.ignored,
        lateness=_lateness(root, course, name),
    ).held_by([hold_for(doubt, name) for doubt in judgement.doubts])


def _judge(root: Path, course: Course, name: str, work: Work) -> Judgement:
    # The metadata holds the results of earlier submissions, hidden ones too.
    private = [root / "source", root / "results", *root.glob(_METADATA)]
    setup = WorkerSetup.of(course, name, confined=can_confine())
    setup = replace(setup, unreadable=tuple(map(str, private)))
    try:
        if not setup.confined and os.geteuid() == 0:
            for path in private:
                os.chown(path, 0, 0)
                path.chmod(path.stat().st_mode & 0o700)
            root.chmod(root.stat().st_mode & ~0o022)  # or those could be renamed and replaced
            setup = replace(setup, guest_user=_NOBODY)
        else:
            require_confinement()
        with Worker(setup) as worker:
            return worker.judge(Job(work))
    except GraderError as error:
        return Judgement(fault=str(error))


def _lateness(root: Path, course: Course, name: str) -> Lateness | None:
    """Work out lateness from when the work was handed in, so that a regrade changes nothing."""
    path, policy = root / _METADATA, course.policy(name)
    facts = json.loads(path.read_bytes()) if path.exists() else {}
    # A student's own entry has their extension, if there is one.
    entries = [user.get("assignment") for user in facts.get("users") or []]
    for settings in (entries, [facts.get("assignment")]):
        dates = [entry["due_date"] for entry in settings if entry and entry.get("due_date")]
        if dates:
            break
    due = max(map(datetime.fromisoformat, dates), default=policy.due)
    if not due or not facts.get("created_at"):
        return None
    days = policy.days_late(datetime.fromisoformat(facts["created_at"]), due)
    if days and course.slip_days and policy.rules.slip_days:  # which only the whole term can spend
        says = f"Handed in {counted(days, 'day')} late. This is before slip days or any penalty."
        return Lateness(days, 0, says)
    return policy.lateness(days, due)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    write_atomically(folder / "results" / "results.json", json.dumps(results(grade(folder))))
