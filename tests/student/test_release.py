"""A release, used as its student would: unzipped, and with no gradekit to import."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
import tomllib
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement

from autograder.model.grade import Grade, Person, Status
from autograder.pages.feedback import feedback_page
from grader_cli.main import main

TINY = Path(__file__).parents[1] / "courses" / "tiny"
RIGHT = (TINY / "solutions" / "stats" / "stats.py").read_text()
SUMMED = RIGHT + "def mean(values):\n    return sum(v for v in values)\n"
ENDLESS = RIGHT + "def mean(x):\n    while True: pass\n"
KERNEL = "from check import check\n"
REQUIRED = ("numpy*", "pytest", "_pytest", "pluggy*", "iniconfig", "packaging", "pygments", "py.py")


def grader(course, *arguments):
    return CliRunner().invoke(main, ["-C", str(course), *map(str, arguments)])


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = shutil.copytree(TINY, tmp_path_factory.mktemp("staff") / "course")
    (course / "assignments" / "stats" / "notes.txt").write_text("not listed, so not public")
    assert grader(course, "release", "stats").exit_code == 0
    return course / "release" / "stats.zip"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """An interpreter with numpy and pytest, and nothing else."""
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (libraries,) = venv.glob("lib/*/site-packages")
    for pattern in REQUIRED:
        for package in Path(sysconfig.get_path("purelib")).glob(pattern):
            (libraries / package.name).symlink_to(package)
    return venv / "bin" / "python"


class Desk:
    def __init__(self, python, folder):
        self.python, self.folder = python, folder

    def save(self, source):
        (self.folder / "stats.py").write_text(source)

    def run(self, *arguments, **options):
        done = subprocess.run(
            [self.python, *arguments], cwd=self.folder, capture_output=True, text=True, **options
        )
        assert "Traceback" not in done.stdout + done.stderr
        return done.returncode, done.stdout + done.stderr


@pytest.fixture
def desk(released, python, tmp_path):
    shutil.unpack_archive(released, tmp_path / "my hw é")
    return Desk(python, tmp_path / "my hw é" / "stats")


def test_it_holds_what_is_listed_and_is_the_same_bytes_twice(released, course):
    assert grader(course.root, "release", "stats").exit_code == 0
    assert (course.root / "release" / "stats.zip").read_bytes() == released.read_bytes()
    with zipfile.ZipFile(released) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
        names = {name.split("/")[1] for name in archive.namelist()}
    assert names == {
        *("README.md", "README.html", "stats.py", "test_public.py"),
        *("check.py", "conftest.py", "requirements.txt", "autograder"),
    }
    for private in (b"7654321", b"tiny-course-seed", b"ddof=1", b"np.sum(x) / len(x)"):
        assert private not in everything


@pytest.mark.parametrize(
    "private", ["solutions/stats/stats.py", "solutions/stats/test_hidden.py", "course.toml"]
)
def test_it_is_refused_if_a_public_file_holds_private_text(course, private):
    files = course.files("stats")
    shutil.copy(course.root / private, files.public / "notes.txt")
    files.manifest.write_text('files = ["notes.txt"]\n' + files.manifest.read_text())
    result = grader(course.root, "release", "stats")
    assert (result.exit_code, "notes.txt holds" in result.output) == (1, True)
    assert not (course.root / "release").exists()


@pytest.mark.parametrize(
    ("source", "first"),
    [
        ("def variance(x):\n    return max(x)\n", "variance"),
        ("def variance(x):\n    return mean((x - mean(x)) ** 2)\n", "mean"),
    ],
    ids=["a mistake before unwritten work", "a cause before what follows from it"],
)
def test_check_py_and_the_page_agree_on_what_to_fix_first(desk, course, judge, source, first):
    desk.save(source)
    explained = re.findall(r"^(\w+).*\n---", desk.run("check.py")[1], re.MULTILINE)
    judgement = judge("stats", source)
    grade = Grade(course.assignment("stats"), Person("ada"), Status.GRADED, judgement=judgement)
    on_the_page = re.findall(
        r'id="first">.*?<code>(\w+)</code></h2>', feedback_page(grade, ""), re.S
    )
    assert explained == on_the_page == [first]


def test_a_library_that_the_grader_lacks_does_not_hide_the_line(desk):
    desk.save(f"import seaborn\n{RIGHT}def mean(x):\n    return sum(x) / (len(x) + 1)\n")
    output = desk.run("check.py")[1]
    assert "`seaborn`, which the grader does not have" in output
    assert re.search(r">> +\d+ +return sum", output), output


@pytest.mark.parametrize("command", [["check.py"], ["-m", "pytest"]], ids=["check.py", "pytest"])
def test_exits_1_on_the_stub_and_a_loop_and_0_on_right_work(desk, command):
    for source, status, says in [
        (None, 1, "not written yet"),
        (ENDLESS, 1, "ran out of time"),
        (RIGHT, 0, "not your grade"),
    ]:
        if source:
            desk.save(source)
        code, output = desk.run(*command)
        assert (code, says in output) == (status, True), output


def test_the_first_failure_has_the_diagnosis_of_the_final_feedback(desk, judge):
    desk.save(SUMMED)
    _, output = desk.run("check.py")
    assert judge("stats", SUMMED).exercises[0].diagnosis.says in output
    assert "0 of 2 exercises pass" in output
    assert "Expected: 2\nGot:      4.0" in output
    assert "calls your `mean`" in desk.run("check.py", "variance")[1]
    assert desk.run("check.py", "mode") == (
        1,
        "Error: There is no exercise `mode`. Choose from: mean, variance.\n",
    )


def test_an_interrupted_kernel_still_checks_and_a_killed_one_leaves_no_folder(desk, tmp_path):
    desk.save(RIGHT)
    (temporary := tmp_path / "temporary").mkdir()
    # Jupyter signals the kernel's whole process group, which holds the guest that is waiting.
    script = f"""{KERNEL}
import os, signal
check("mean")
signal.signal(signal.SIGINT, lambda *_: None)
os.killpg(os.getpid(), signal.SIGINT)
signal.alarm(60)
os.waitid(os.P_PGID, os.getpid(), os.WEXITED | os.WNOWAIT)
print(check("mean"), os.listdir({str(temporary)!r}), flush=True)
os.killpg(os.getpid(), signal.SIGKILL)
"""
    environment = os.environ | {"TMPDIR": str(temporary)}
    _, output = desk.run("-c", script, env=environment, start_new_session=True)
    assert "mean passes" in output
    assert output.count("gradekit-") == 1
    deadline = time.monotonic() + 20
    while any(temporary.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(temporary.iterdir())


def test_hints_come_one_at_a_time_in_a_terminal_or_a_notebook(desk):
    _, first = desk.run("check.py", "--hint")
    _, second = desk.run("-c", f"{KERNEL}print(check(hint=True))")
    assert ("shared out" in first, "How many" in first, "How many" in second) == (True, False, True)


def test_the_zip_holds_helpers_and_grades_as_the_folder_does(desk, course, tmp_path):
    (desk.folder / "tools.py").write_text("def total(x):\n    return sum(x)\n")
    desk.save(RIGHT + "import tools\ndef mean(x):\n    return tools.total(x) / len(x)\n")
    code, output = desk.run("check.py", "--zip")
    assert (code, "stats.py, tools.py, and the grader can read it" in output) == (0, True)
    (tmp_path / "class" / "one").mkdir(parents=True)
    shutil.copy(desk.folder / "stats-submission.zip", tmp_path / "class" / "one")
    shutil.copytree(desk.folder, tmp_path / "class" / "two")
    result = grader(course.root, "grade", "stats", tmp_path / "class", "--json")
    assert result.stdout.count('"score": 10.0') == 2


def test_watch_checks_again_on_each_save(desk):
    with subprocess.Popen(
        [desk.python, "check.py", "--watch"],
        cwd=desk.folder,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: (signal.signal(signal.SIGINT, signal.SIG_DFL), signal.alarm(120)),
    ) as watcher:

        def next_report():
            return "".join(iter(lambda: next(watcher.stdout).partition("Watching")[0], ""))

        assert "0 of 2" in next_report()
        desk.save(RIGHT)
        assert "2 of 2" in next_report()
        os.kill(watcher.pid, signal.SIGINT)
    assert watcher.returncode == 0


@pytest.mark.parametrize("command", [["check.py"], ["-m", "pytest"]], ids=["check.py", "pytest"])
def test_a_library_that_only_the_student_has_fails_the_exercise_and_is_named(desk, command):
    path = desk.folder / "autograder" / "assignment.json"
    facts = json.loads(path.read_text())
    facts["grader"]["modules"].remove("iniconfig")
    facts["grader"]["versions"]["Python"] = "3.99.0"
    path.write_text(json.dumps(facts))
    desk.save(f"{RIGHT}import iniconfig\ndef variance(x):\n    return iniconfig and np.var(x)\n")
    code, output = desk.run(*command)
    output = " ".join(output.split())
    assert (code, "1 of 2 exercises pass" in output or "2 failed, 2 passed" in output) == (1, True)
    assert "imports `iniconfig`, which the grader does not have" in output
    assert "the grader has Python 3.99.0" in output
    assert "uv run check.py" in output


def test_a_second_release_keeps_added_files_and_drops_only_its_own(course):
    files, folder = course.files("stats"), course.root / "release" / "stats"
    manifest = files.manifest.read_text()
    (files.public / "old.csv").write_text("1")
    files.manifest.write_text('files = ["old.csv"]\n' + manifest)
    grader(course.root, "release", "stats")
    (folder / "slides").mkdir()
    (folder / "slides" / "week 1.pdf").write_text("slides")
    (folder / "stats.py").write_text(RIGHT)
    (folder / "stats-submission.zip").write_text("staff's own answers")
    files.manifest.write_text(manifest)

    assert "Kept slides/week 1.pdf, which" in grader(course.root, "release", "stats").output
    assert (folder / "slides" / "week 1.pdf").read_text() == "slides"
    assert (folder / "stats.py").read_text() == files.stub.read_text()
    assert not {"old.csv", "stats-submission.zip"} & {path.name for path in folder.iterdir()}
    (folder / "answers.py").write_text(RIGHT)
    assert "answers.py holds" in grader(course.root, "release", "stats", "--exchange").output


def test_the_graders_versions_are_pinned_for_its_python_alone(released):
    with zipfile.ZipFile(released) as archive:
        lines = archive.read("stats/requirements.txt").decode().splitlines()
        script = archive.read("stats/check.py").decode()

    def installs(python):
        wanted = [each for each in map(Requirement, lines) if each.marker.evaluate(python)]
        assert len(wanted) == len({each.name for each in wanted})
        return {each.name: str(each.specifier) for each in wanted}

    pins = installs({})
    assert pins == {name: f"=={version(name)}" for name in pins}
    assert {"numpy", "pytest", "scipy"} <= pins.keys()
    elsewhere = installs({"python_version": "3.99"})
    assert (elsewhere.keys(), elsewhere["numpy"]) == (pins.keys(), ">=2.0")
    block = script.partition("# /// script\n")[2].partition("# ///\n")[0]
    assert tomllib.loads(block.replace("# ", "")) == {
        "requires-python": f"==3.{sys.version_info.minor}.*",
        "dependencies": [name + pin for name, pin in pins.items()],
    }


@pytest.mark.parametrize("command", ["verify", "doctor"])
def test_a_requirement_that_the_grader_lacks_is_named(course, command):
    manifest = course.files("stats").manifest
    wanted = """["numpy>=99", "mxnet", "SciPy", "pywin32; os_name == 'nt'"]"""
    manifest.write_text(manifest.read_text().replace('["numpy"]', wanted))
    result = grader(course.root, command)
    assert result.exit_code == 1
    assert "requires `numpy>=99` and `mxnet`, which" in " ".join(result.output.split())
