"""A fault of ours or of a test holds the grade."""

import psutil
import pytest

from autograder.base.errors import GraderError
from autograder.model.work import Work
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.worker import Worker


def worker_with(course, more_checks=""):
    suite = course.files("stats").hidden_suite
    suite.write_text(suite.read_text() + more_checks)
    return Worker(WorkerSetup.of(course, "stats", confined=True))


def job(course, change=""):
    return Job(Work.of("stats", course.files("stats").reference.read_text() + change))


def test_a_check_that_the_reference_fails_holds_every_grade(course):
    check = '@pytest.mark.exercise("mean")\ndef test_typo(student): student.mean([1]).oops'
    with worker_with(course, check) as worker:
        judgement = worker.judge(job(course))
    assert "test_hidden.py, test_typo" in judgement.fault
    assert judgement.exercises == []


def test_checks_keep_no_state_and_one_that_breaks_for_a_student_holds_that_grade(course):
    checks = """
SEEN = []
@pytest.mark.exercise("mean")
def test_first_time(student):
    SEEN.append(1)
    assert len(SEEN) == 1
    if isinstance(student.mean(np.ones(2)), int):
        undefined_name

@pytest.mark.exercise("mean")
@pytest.mark.skip
def test_switched_off(student):
    assert False
"""
    whole = "def mean(x):\n    return int(np.mean(x)) if x[0] == x[1] else np.mean(x)\n"
    with worker_with(course, checks) as worker:
        judgements = [worker.judge(job(course, change)) for change in ("", whole, "")]
    assert [judgement.score for judgement in judgements] == [10, 0, 10]
    assert "NameError" in judgements[1].fault


@pytest.mark.parametrize(
    ("checks", "says"),
    [
        ("def test_(:", "test_hidden.py cannot be loaded.*SyntaxError"),
        ("def test_unmarked(student): pass", "test_unmarked: mark it"),
        ('@pytest.mark.exercise("mode")\ndef test_it(student): pass', "`mode` is not an exercise"),
    ],
)
def test_a_broken_suite_is_an_error_that_names_it(course, checks, says):
    with worker_with(course, checks) as worker, pytest.raises(GraderError, match=says):
        worker.judge(job(course))


def test_a_killed_worker_is_replaced_and_leaves_no_process(course):
    before = set(psutil.Process().children())
    with worker_with(course) as worker:
        assert worker.judge(job(course)).score == 10
        (process,) = set(psutil.Process().children()) - before
        descendants = process.children(recursive=True)
        process.kill()
        assert worker.judge(job(course)).score == 10
    _, alive = psutil.wait_procs(descendants, timeout=30)
    assert descendants
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


def test_a_worker_that_cannot_start_stops_the_run_and_holds_nobody(course):
    stopped = pytest.raises(GraderError, match="A worker cannot start")
    with worker_with(course, "import os; os._exit(1)") as worker, stopped:
        worker.judge(job(course))


def test_every_student_and_every_retry_gets_the_same_random_inputs(course, tmp_path):
    check = f"""
@pytest.mark.exercise("variance")
def test_notes_its_draw(student, rng):
    with open({str(tmp_path / "draws")!r}, "a") as file:
        print(rng.random(), file=file)
"""
    with worker_with(course, check) as worker:
        worker.learn([])
        for change in ("", "def mean(x):\n    return 0\n", ""):
            worker.judge(job(course, change))
    draws = (tmp_path / "draws").read_text().split()
    assert (len(draws), len(set(draws))) == (5, 1)  # the reference, three students and a retry
