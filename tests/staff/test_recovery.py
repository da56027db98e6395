"""Nothing is lost, and no score is wrong, when a run is cut short."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from autograder.nbgrader.opening import open_records
from tests.classroom import RIGHT, SLOW, SUMS, Classroom, counts, scores, standings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs confinement and signals")
CLASS = {f"s{n}": SLOW if n % 2 else SUMS for n in range(10)}
SCORES = {student: 10 if text is SLOW else 6 for student, text in CLASS.items()}


@pytest.fixture
def room(course, tmp_path):
    course.root.chmod(0o700)  # or the first command says that it has closed the course
    return Classroom(course.root, tmp_path / "inbox")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start_grading(room, **popen):
    """Returns once the first page has been written."""
    room.hand_in(**CLASS)
    command = room.command("grade", "stats", room.inbox, "-j", 1)
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **popen)
    wait_until(lambda: room.page("s0").exists() or process.poll() is not None)
    return process


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def gradebook_totals(room):
    query = """select a.student_id, sum(g.auto_score) from grade g
        join submitted_notebook n on g.notebook_id = n.id
        join submitted_assignment a on n.assignment_id = a.id group by 1"""
    with closing(sqlite3.connect(room.root / "gradebook.db")) as database:
        return dict(database.execute(query))


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_the_next_run_finishes_an_interrupted_one(room, blow):
    # A background job inherits Ctrl-C as ignored.
    grader = start_grading(room, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    descendants = psutil.Process(grader.pid).children(recursive=True)
    assert descendants
    grader.send_signal(blow)
    assert b"Traceback" not in grader.communicate()[1]
    assert grader.returncode != 0
    wait_until(lambda: not any(map(is_running, descendants)))

    resumed = room.grade(jobs=2)
    assert scores(resumed) == gradebook_totals(room) == SCORES
    assert min(counts(resumed)) > 0
    assert sum(counts(resumed)) == len(CLASS)
    assert all(room.page(student).exists() for student in CLASS)


def test_a_dead_worker_changes_no_score(room, course):
    grader = start_grading(room)
    [worker] = psutil.Process(grader.pid).children()
    worker.kill()
    assert grader.communicate()[1] == b""
    assert {s.person.id: s.score for s in standings(course, "stats")} == SCORES


def test_a_second_writer_is_turned_away_and_readers_are_not(room, course):
    room.put("cy/essay.pdf", "%PDF-1.4")
    with open_records(course).writing("stats"):
        assert "Another grader command" in room.run("grade", "stats", room.inbox, exit_code=1)
        assert "Nothing has been collected" in room.run("status", "stats")
    assert scores(room.grade()) == {"cy": None}


def test_a_write_that_fails_names_the_file_and_leaves_nothing_half_done(room, course):
    import resource

    def nearly_full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    room.hand_in(ada=RIGHT, bo=RIGHT + "# padding\n" * 500)
    command = room.command("collect", "stats", room.inbox)
    failed = subprocess.run(command, capture_output=True, text=True, preexec_fn=nearly_full_disk)
    assert failed.returncode == 1
    assert failed.stderr.startswith(f"Error: {room.root}/records/files/")
    assert not list(room.root.rglob("*.partial"))
    assert [s.person.id for s in standings(course, "stats")] == ["ada"]
    assert "1 new submission; 1 already" in room.run("collect", "stats", room.inbox)


def test_a_read_only_course_gives_a_message(room):
    room.hand_in(ada=RIGHT)
    command = room.command("grade", "stats", room.inbox)
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root may write anywhere")
        command = ["setpriv", "--bounding-set=-dac_override", *command]
    room.root.chmod(0o500)
    failed = subprocess.run(command, capture_output=True, text=True)
    room.root.chmod(0o700)
    assert failed.returncode == 1
    assert failed.stderr.startswith(f"Error: {room.root}/records: Permission denied")


def test_what_a_power_cut_damages_is_made_again(room, course):
    room.hand_in(ada=RIGHT, bo=SUMS)
    first = room.grade()
    page = room.page("ada").read_bytes()
    folder = room.root / "records/assignments/stats"
    for path in *folder.glob("ada/attempts/*"), folder / "bo/grading.json", room.page("ada"):
        path.write_bytes(path.read_bytes()[:40])
    assert [s.score for s in standings(course, "stats")] == [None, None]
    assert room.grade() == first | {"graded": 1, "reused": 1}
    assert room.page("ada").read_bytes() == page


def test_scores_do_not_depend_on_the_number_of_jobs_or_the_order(course, tmp_path):
    """Eight workers also keep a small machine busy."""
    for jobs, order in ((1, list(CLASS)), (8, list(CLASS)[::-1])):
        root = shutil.copytree(course.root, tmp_path / f"course{jobs}")
        room = Classroom(root, tmp_path / f"inbox{jobs}")
        room.hand_in(**{student: CLASS[work] for student, work in zip(CLASS, order, strict=True)})
        assert list(scores(room.grade(jobs=jobs)).values()) == [SCORES[work] for work in order]
