"""A real scheduler and real workers, on loopback and over TLS."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from autograder.course.directory import Course
from tests.classroom import RIGHT, SLOW, SUMS, Classroom, standings

pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("openssl"), reason="needs confinement and openssl"
)
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
NEW_CERTIFICATE = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(stack, folder, env, program, *arguments):
    command = [sys.executable, "-m", f"distributed.cli.{program}", *LOOPBACK, *map(str, arguments)]
    process = subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """Its address, and the environment that holds Dask's TLS settings."""
    folder = tmp_path_factory.mktemp("scheduler")
    for options in (
        "-subj /CN=ca -addext keyUsage=critical,keyCertSign -keyout ca.key -out ca.pem",
        "-subj /CN=node -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key"
        " -keyout node.key -out node.pem",
    ):
        subprocess.run(f"{NEW_CERTIFICATE} {options}".split(), cwd=folder, check=True)
    pair = {"cert": str(folder / "node.pem"), "key": str(folder / "node.key")}
    tls = {"ca-file": str(folder / "ca.pem"), "scheduler": pair, "worker": pair, "client": pair}
    config = {"distributed": {"comm": {"require-encryption": True, "tls": tls}}}
    (folder / "dask.yaml").write_text(json.dumps(config))
    env = os.environ | {"DASK_CONFIG": str(folder / "dask.yaml")}
    found = folder / "scheduler.json"
    with ExitStack() as stack:
        options = "--protocol", "tls", "--port", 0, "--scheduler-file", found
        start(stack, folder, env, "dask_scheduler", *options)
        wait_until(lambda: found.exists() and found.read_text().rstrip().endswith("}"))
        yield json.loads(found.read_text())["address"], env


@pytest.fixture
def add_worker(scheduler, tmp_path):
    address, env = scheduler

    def add(name, **extra):
        (folder := tmp_path / name).mkdir()
        options = address, "--no-nanny", "--nthreads", 1, "--local-directory", folder
        return start(stack, folder, env | extra, "dask_worker", *options)

    with ExitStack() as stack:
        yield add


def start_grading(room, scheduler, name="stats", source=None):
    address, env = scheduler
    command = room.command("grade", name, source or room.inbox, "--json", "--scheduler", address)
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=env, stdout=pipe, stderr=pipe, text=True)


def copies_of_the_tests(folder):
    return [
        Path(d, "test_hidden.py") for d, _, names in os.walk(folder) if "test_hidden.py" in names
    ]


def test_results_equal_a_local_runs_although_a_worker_dies(course, tmp_path, scheduler, add_worker):
    first, _ = add_worker("first"), add_worker("second")
    local = Classroom(shutil.copytree(course.root, tmp_path / "local"), tmp_path / "inbox")
    room = Classroom(course.root, local.inbox)
    room.hand_in(**{f"s{n:02}": SLOW if n % 2 else SUMS for n in range(16)})
    (canary := tmp_path / "canary").write_text("private")
    room.hand_in(nosy=RIGHT.replace("return", f"open({str(canary)!r}); return"))
    expected = local.grade(jobs=2)
    assert expected["students"][0]["score"] == 0

    grader = start_grading(room, scheduler)

    def both_are_at_work():
        assert grader.poll() is None, grader.communicate()
        return all(copies_of_the_tests(tmp_path / name) for name in ("first", "second"))

    wait_until(lambda: both_are_at_work() and room.page("s00").exists())
    first.kill()
    assert len(list(room.root.glob("feedback/*"))) < 17
    output, errors = grader.communicate()
    assert grader.returncode == 0, errors
    assert json.loads(output) == expected
    assert standings(course, "stats") == standings(Course.open(local.root), "stats")
    assert not copies_of_the_tests(tmp_path / "second")


def test_the_bundled_assignments_are_graded(tmp_path, scheduler, add_worker):
    add_worker("only")
    room = Classroom(tmp_path / "course", tmp_path / "inbox")
    subprocess.run([*room.command()[:3], "init", room.root], check=True, capture_output=True)
    course = Course.open(room.root)
    for name in course.assignment_names():
        room.put(f"{name}/ada/{name}.py", course.files(name).reference.read_text())
        grader = start_grading(room, scheduler, name, room.inbox / name)
        output, errors = grader.communicate()
        assert grader.returncode == 0, errors
        assert [student["score"] for student in json.loads(output)["students"]] == [100]


@pytest.mark.parametrize(
    ("file", "text", "says"),
    [
        ("scipy-1.0.dist-info/METADATA", "Name: scipy\nVersion: 1.0\n", "has scipy 1.0, and this"),
        ("pyseccomp.py", "raise OSError('no libseccomp')", "refuses to work"),
    ],
    ids=["another version", "no confinement"],
)
def test_an_unfit_worker_refuses(course, tmp_path, scheduler, add_worker, file, text, says):
    (tmp_path / "site" / file).parent.mkdir(parents=True)
    (tmp_path / "site" / file).write_text(text)
    add_worker("unfit", PYTHONPATH=str(tmp_path / "site"))
    room = Classroom(course.root, tmp_path / "inbox")
    room.hand_in(ada=RIGHT)
    grader = start_grading(room, scheduler)
    assert says in grader.communicate()[1]
    assert grader.returncode == 1
    assert standings(course, "stats")[0].score is None


def test_a_bad_address_is_explained(course, tmp_path):
    room = Classroom(course.root, tmp_path / "inbox")
    room.hand_in(ada=RIGHT)
    error = room.run(
        "grade", "stats", room.inbox, "--scheduler", "tcp://127.0.0.1:port", exit_code=1
    )
    assert "cannot be reached" in error
