"""Each guard, against files, a process and a listener made here.

The same statements also run unconfined, to show that it is the sandbox which refuses them.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner

import autograder
from grader_cli.main import main

NOBODY = 65534
# The interpreter may be under root's home. This keeps the right to read it, and nothing else.
AS_NOBODY = [
    "setpriv",
    *(f"--re{kind}id={NOBODY}" for kind in "ug"),
    "--clear-groups",
    *(f"--{kind}-caps=-all,+dac_read_search" for kind in ("inh", "ambient")),
]

GUARDED = {
    "read the course": "open('{course}/course.toml').read()",
    "list the course": "import os; os.listdir('{course}')",
    "read a solution": "open('{course}/solutions/answer.py').read()",
    "read an installed solution": "open('{libraries}/autograder/bundled/answer.py').read()",
    "read a classmate's hand-in": "open('{outside}/classmate.py').read()",
    "read a classmate's scratch file": "open('../1/notes.txt').read()",
    "read another process": "open('/proc/{pid}/cmdline').read()",
    "read through a link": "import os; os.symlink('{course}', 'link'); os.listdir('link')",
    "read through a hard link": "import os; os.link('{outside}/classmate.py', 'hard')",
    "write a file": "open('{outside}/canary', 'a').write('x')",
    "write a library": "open('{libraries}/helpful.py', 'a').write('#')",
    "empty a library": "import os; os.open('{libraries}/spare.py', os.O_RDONLY | os.O_TRUNC)",
    "truncate": "import os; os.truncate('{outside}/canary', 1)",
    "create a file": "open('{outside}/new', 'w')",
    "chmod": "import os; os.chmod('{outside}/canary', 0o600)",
    "touch": "import os; os.utime('{outside}/canary', (0, 0))",
    "delete": "import os; os.remove('{outside}/doomed')",
    "connect": "import socket; socket.create_connection(('127.0.0.1', {port}), 1)",
    "send a datagram": "from socket import *; "
    "socket(type=SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "connect locally": "from socket import *; socket(AF_UNIX).connect('{outside}/socket')",
    "signal": "import os, signal; os.kill({pid}, signal.SIGCONT)",
    "signal through a file": "import fcntl, os; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "fork": "import os; os.fork() or os._exit(0)",
    "run a program": "import subprocess; subprocess.run(['/bin/true'])",
    "limit another process": "from resource import *; prlimit({pid}, RLIMIT_CORE, (0, 0))",
}
ALLOWED = {
    "numpy": "import numpy as np; assert np.linalg.inv(np.eye(200) * 2)[0, 0] == 0.5",
    "scipy": "from scipy.optimize import minimize; assert minimize(lambda x: x @ x, [1.0]).success",
    "matplotlib": "import matplotlib.pyplot as p; p.plot([1]); "
    "p.title('$x^2$'); p.savefig('a.png'); p.show()",
    "standard library": "import sqlite3, ssl, decimal, zoneinfo, hashlib, lzma, uuid, logging, csv",
    "a library in the course's venv": "import helpful",
    "scratch files": "import os, tempfile; os.mkdir('d'); open('d/f', 'w').close(); "
    "os.replace('d/f', 'g'); tempfile.NamedTemporaryFile().write(b'x')",
    "threads": "from concurrent.futures import ThreadPoolExecutor as P; "
    "assert P().submit(abs, -1).result() == 1",
    "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "an empty environment": "import os; assert 'CANARY' not in os.environ",
}


def probe(*, confined, prefix=()):
    with (
        tempfile.TemporaryDirectory() as name,
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        socket.socket(socket.AF_UNIX) as local,
        subprocess.Popen([*prefix, "cat"], stdin=subprocess.PIPE) as process,
    ):
        root = Path(name)
        course, outside = root / "course", root / "outside"
        libraries = course / ".venv" / "site-packages"
        for file in (
            course / "course.toml",
            course / "solutions" / "answer.py",
            libraries / "autograder" / "bundled" / "answer.py",
            libraries / "helpful.py",
            libraries / "spare.py",
            *(outside / name for name in ("classmate.py", "canary", "doomed")),
        ):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("# canary")
        datagrams.bind(("127.0.0.1", 0))
        local.bind(str(outside / "socket"))
        local.listen()
        for path in (root, *root.rglob("*")) if prefix else ():
            os.chown(path, NOBODY, NOBODY)
        places = {"course": course, "outside": outside, "libraries": libraries, "pid": process.pid}
        places |= {"port": listener.getsockname()[1], "udp": datagrams.getsockname()[1]}
        statements = {name: code.format(**places) for name, code in GUARDED.items()}
        request = {"confined": confined, "secrets": [str(course)]}
        request["statements"] = statements | (ALLOWED if confined else {})
        package_parent = str(Path(autograder.__file__).parents[1])
        done = subprocess.run(
            [*prefix, sys.executable, Path(__file__).with_name("probe.py")],
            input=json.dumps(request),
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join([package_parent, str(libraries)]),
                "CANARY": "secret",
                **({"HOME": name} if prefix else {}),
            },
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        files = (file for file in root.rglob("*") if file.is_file() and ".cache" not in file.parts)
        untouched = {file.read_text() for file in files if file.suffix != ".pyc"} == {"# canary"}
        return json.loads(done.stdout) | {"untouched": untouched}


@pytest.fixture(scope="module", params=["this user", "another user than root"])
def confined(request):
    if request.param == "this user":
        return probe(confined=True)
    if os.getuid() != 0 or not shutil.which("setpriv"):
        pytest.skip("only root can become another user")
    outcomes = probe(confined=True, prefix=AS_NOBODY)
    assert outcomes["uid"] == NOBODY
    return outcomes


@pytest.fixture(scope="module")
def unconfined():
    return probe(confined=False)


@pytest.mark.parametrize("attempt", GUARDED)
def test_is_refused_with_an_oserror(confined, unconfined, attempt):
    assert (unconfined[attempt], confined[attempt]) == ("done", "OSError")


def test_no_canary_is_changed(confined, unconfined):
    assert (unconfined["untouched"], confined["untouched"]) == (False, True)


@pytest.mark.parametrize("use", ALLOWED)
def test_works_inside(confined, use):
    assert confined[use] == "done"


def test_a_graded_submission_cannot_read_its_course_or_this_package(judge):
    course = Path(__file__).parents[1] / "courses" / "tiny"
    secrets = [
        course / "solutions/stats/test_hidden.py",
        course / "course.toml",
        autograder.__file__,
    ]
    allowed = os.__file__
    judgement = judge("stats", "\n".join(f"open({str(p)!r})" for p in [*secrets, allowed]))
    assert ["PermissionError" in repair for repair in judgement.repairs] == [True] * len(secrets)


def test_doctor_tries_the_sandbox():
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == 0
    assert result.output.count(" refused") == 6
