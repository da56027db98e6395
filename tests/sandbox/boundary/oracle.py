"""Runs one suite twice: through the grader, and by plain pytest with the code in its process."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from autograder.course.directory import Course
from autograder.model.work import Work
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.worker import Worker

PLAIN_CONFTEST = """
import json, pathlib, pytest
import shop

FAILED = set()

@pytest.fixture(scope="session")
def student():
    return shop

def pytest_collection_finish(session):
    global NAMES
    NAMES = {item.nodeid: item.name for item in session.items}

def pytest_runtest_logreport(report):
    if report.failed:
        FAILED.add(report.nodeid)

def pytest_sessionfinish():
    verdicts = {name: key not in FAILED for key, name in NAMES.items()}
    pathlib.Path(__file__).with_name("verdicts.json").write_text(json.dumps(verdicts))
"""
ONE_EXERCISE = "[exercises.echo]\npoints = 1\nchanges_arguments = true\n"


def write_course(root, reference, hidden, *, manifest=ONE_EXERCISE, public="", files=None):
    """A course whose one assignment is `shop`."""
    files = files or {}
    contents = {
        "course.toml": 'format = 1\nseed = "s"\n',
        "assignments/shop/assignment.toml": f'title = "Shop"\nfiles = {list(files)}\n{manifest}',
        "assignments/shop/test_public.py": public,
        "solutions/shop/shop.py": reference,
        "solutions/shop/test_hidden.py": hidden,
        **{f"assignments/shop/{name}": text for name, text in files.items()},
    }
    for name, text in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Course.open(root)


@contextmanager
def grading(course):
    """Gives a function from source text to its Judgement."""
    with Worker(WorkerSetup.of(course, "shop", confined=True)) as worker:
        yield lambda source: worker.judge(Job(Work.of("shop", source)))


def plain_verdicts(course, source, folder):
    """Whether each hidden check passes under plain pytest, by name and in order."""
    files = course.files("shop")
    shutil.copytree(files.public, folder)
    shutil.copy(files.hidden_suite, folder)
    (folder / "shop.py").write_text(source)
    (folder / "conftest.py").write_text(PLAIN_CONFTEST)
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "test_hidden.py"]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    return json.loads((folder / "verdicts.json").read_text())


def confined_verdicts(judgement, names):
    assert judgement.fault is None, judgement.fault
    (result,) = judgement.exercises
    hidden = [check for check in result.checks if not check.public]
    return {name: check.ok for name, check in zip(names, hidden, strict=True)}


def assert_same_verdicts(course, judge, source, folder, failures):
    plain = plain_verdicts(course, source, folder)
    assert list(plain.values()).count(False) == failures, plain
    confined = confined_verdicts(judge(source), plain)
    assert confined == plain, confined
