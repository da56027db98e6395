"""Each accident gets its due from `grader grade`, and the student's own check agrees."""

import html
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.nbgrader.opening import open_class
from autograder.sandbox.launch.forked import ForkServer
from autograder.student.folder import Folder
from autograder.student.judging import check_work
from autograder.suites.collection import with_checks
from tests.classroom import Classroom
from tests.conftest import TINY
from tests.intake.accidents import ACCIDENTS, HELD

IDS = {name: f"s{number}" for number, name in enumerate(ACCIDENTS)}


@pytest.fixture(scope="module")
def room(tmp_path_factory, kit):
    folder = tmp_path_factory.mktemp("accidents")
    room = Classroom(shutil.copytree(TINY, folder / "course"), folder / "inbox")
    for name, accident in ACCIDENTS.items():
        kit.write(room.inbox / IDS[name], accident.files)
    room.run("release", "stats")
    shutil.unpack_archive(room.root / "release" / "stats.zip", folder)
    return room


@pytest.fixture(scope="module")
def grades(room):
    return {entry["student"]: entry for entry in room.grade()["students"]}


@pytest.fixture(scope="module")
def at_the_desk(room):
    """What check.py's own code makes of each folder. Its guests are forked, to save time."""
    release = Folder.open(room.root.parent / "stats")

    def check(checks, student):
        folder = replace(release, path=room.inbox / student)
        try:
            return check_work(folder, server, checks, folder.work(), None)
        except GraderError as error:
            return str(error)

    with closing(ForkServer(confined=True)) as server:
        return with_checks(
            release.assignment,
            release.suite,
            None,
            lambda checks: {student: check(checks, student) for student in IDS.values()},
        )


@pytest.mark.parametrize("name", ACCIDENTS)
def test_the_grade(room, grades, name):
    accident, grade = ACCIDENTS[name], grades[IDS[name]]
    if accident.score is HELD:
        assert grade["status"] == "held"
    else:
        assert (grade["status"], grade["score"]) == ("graded", accident.score)
    page = html.unescape(room.page(IDS[name]).read_text())
    assert accident.says in page.replace("<code>", "`").replace("</code>", "`")
    if accident.graded:
        work = open_class(Course.open(room.root), "stats").work(IDS[name])
        assert (work.main.name, work.rivals) == (accident.graded, ())


@pytest.mark.parametrize("name", ACCIDENTS)
def test_the_students_check(at_the_desk, name):
    accident, judgement = ACCIDENTS[name], at_the_desk[IDS[name]]
    due = accident.score if accident.shown is None else accident.shown
    if isinstance(judgement, str):
        assert (due, accident.says in judgement) == (HELD, True)
        return
    reasons = [doubt.reason for doubt in judgement.doubts]
    assert (HELD if reasons else judgement.score) == due
    assert accident.says in " ".join(judgement.repairs + reasons)


@pytest.mark.parametrize(("name", "status"), [("FINAL", 0), ("function", 1)])
def test_check_py_says_what_was_found(room, kit, tmp_path, name, status):
    folder = kit.write(
        shutil.copytree(room.root.parent / "stats", tmp_path / "a"), ACCIDENTS[name].files
    )
    done = subprocess.run([sys.executable, "check.py"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, ACCIDENTS[name].says in " ".join(done.stdout.split())) == (
        status,
        True,
    )


def test_plain_pytest_leaves_out_the_same_experiment(room, kit, tmp_path):
    folder = shutil.copytree(room.root.parent / "stats", tmp_path / "a")
    kit.write(folder, ACCIDENTS["loop"].files)
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, capture_output=True)
    assert (done.returncode, b"4 passed" in done.stdout) == (0, True)
