import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from autograder.course.directory import Course
from autograder.model.work import Work
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.worker import Worker
from tests.kit import Kit

REPOSITORY = Path(__file__).parents[1]
TINY = REPOSITORY / "tests" / "courses" / "tiny"

collect_ignore = ["courses", "sandbox/boundary/sources"]

# The same examples every time, however busy the machine is.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def course(tmp_path):
    """A fresh course with one assignment, `stats`: `mean` (4 points) and `variance` (6)."""
    return Course.open(shutil.copytree(TINY, tmp_path / "course"))


@pytest.fixture(scope="session")
def worker_for():
    """A confined worker for `stats` or a bundled assignment, shared by every test."""
    workers = {}

    def get(name, own_code=False):
        if (name, own_code) not in workers:
            course = Course.open(TINY if name == "stats" else REPOSITORY)
            setup = replace(WorkerSetup.of(course, name, confined=True), own_code=own_code)
            workers[name, own_code] = Worker(setup)
        return workers[name, own_code]

    yield get
    for worker in workers.values():
        worker.close()


@pytest.fixture(scope="session")
def judge(worker_for):
    """`judge(name, source, **job)` grades source text for real, and gives the Judgement."""

    def run(name, source, own_code=False, **job):
        work = source if isinstance(source, Work) else Work.of(name, source)
        return worker_for(name, own_code).judge(Job(work, **job))

    return run


@pytest.fixture(scope="session")
def judge_quickly(judge):
    """As `judge`, without the search for the line, which takes most of a wrong answer's time."""
    return partial(judge, own_code=True)


@pytest.fixture(scope="session")
def kit():
    return Kit()
