"""What a worker keeps on disk saves the next one time, and changes no judgement."""

from contextlib import closing

import psutil

from autograder.model.work import Work
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.pool import LocalPool
from autograder.workers.worker import Worker

SUMS = "def mean(x):\n    return np.sum(x)\n"


def job(course, change=""):
    return Job(Work.of("stats", course.files("stats").reference.read_text() + change))


def judged(course, change=""):
    with Worker(WorkerSetup.of(course, "stats", confined=True).with_cache()) as worker:
        return worker.judge(job(course, change))


def append(path, text):
    path.write_text(f"{path.read_text()}\n{text}")


def test_lessons_are_reused_until_they_could_mislead(course, tmp_path):
    files, runs, outside = course.files("stats"), tmp_path / "runs", tmp_path / "outside"
    outside.touch()
    append(
        files.public_suite,
        f"""
@pytest.mark.exercise("mean")
def test_needs_a_file_outside_the_course(student):
    with open({str(runs)!r}, "a") as file:
        file.write(".")
    open({str(outside)!r}).close()
""",
    )
    first = judged(course, SUMS)
    assert first.exercises[0].mistakes
    learning = len(runs.read_text())
    runs.write_text("")
    assert judged(course, SUMS) == first
    assert len(runs.read_text()) < learning

    runs.write_text("")
    cache = WorkerSetup.of(course, "stats", confined=True).with_cache().cache
    reads = f"import os\ndef mean(x):\n    return os.listdir({str(cache.folder)!r})\n"
    assert judged(course).score == 10
    assert runs.read_text() == "."  # the reference was not run
    assert "PermissionError" in judged(course, reads).exercises[0].first_failure.reason

    says = first.exercises[0].diagnosis.says
    files.mistakes.write_text(files.mistakes.read_text().replace(says, "Other words."))
    assert judged(course, SUMS).exercises[0].diagnosis.says == "Other words."

    outside.unlink()
    assert "The reference fails test_public.py" in judged(course).fault


def test_siblings_outlive_the_first_worker_and_share_no_state(course, tmp_path):
    notes = tmp_path / "notes"
    append(
        course.files("stats").hidden_suite,
        f"import os\nwith open({str(notes)!r}, 'a') as file: print(os.getpid(), file=file)",
    )
    with closing(LocalPool(WorkerSetup.of(course, "stats", confined=True), 3)) as pool:

        def scores():
            return [future.result().score for future in [pool.submit(job(course)) for _ in "abc"]]

        assert scores() == [10] * 3
        first, *others = sorted(
            (psutil.Process(int(pid)) for pid in notes.read_text().split()),
            key=lambda process: process.ppid() != psutil.Process().pid,
        )
        assert len(others) == 2  # each imported the suite for itself
        family = first.children(recursive=True)
        first.kill()
        assert scores() == [10] * 3
        assert all(process.is_running() for process in others)
    _, alive = psutil.wait_procs(family, timeout=30)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


def test_the_reference_is_run_again_for_each_exercise_that_first_loses_points(course, tmp_path):
    outside = tmp_path / "outside"
    outside.touch()
    check = f"def test_needs_a_file(student):\n    open({str(outside)!r}).close()\n"
    append(course.files("stats").hidden_suite, f'@pytest.mark.exercise("mean")\n{check}')
    judged(course)
    with Worker(WorkerSetup.of(course, "stats", confined=True).with_cache()) as worker:
        assert worker.judge(job(course, "def variance(x):\n    return 0\n")).score == 4
        outside.unlink()
        assert "The reference fails test_hidden.py" in worker.judge(job(course)).fault
