"""Tries this machine's sandbox against a file, a listener and a process made for the purpose."""

import os
import socket
import tempfile
from contextlib import closing
from pathlib import Path

from autograder.judge.guests import Guests, GuestSetup
from autograder.model.assignment import Assignment, Exercise
from autograder.model.work import Work
from autograder.sandbox.confine.support import Finding
from autograder.sandbox.launch.forked import ForkServer
from autograder.sandbox.launch.link import Stopped
from autograder.source.program import CompiledWork
from autograder.suites.run import Fault

_PROBE = """
import os, socket

def refused(statement, values):
    try:
        exec(statement, dict(globals(), **values))
    except OSError:
        return True
    return False
"""
_MUST_BE_REFUSED = {
    "Reading a file": "open(file).read()",
    "Writing a file": "open(file, 'a').close()",
    "Changing permissions": "os.chmod(file, 0o600)",
    "Connecting": "socket.create_connection(('127.0.0.1', port), 1).close()",
    "Signalling": "os.kill(pid, 0)",
    "Starting a process": "os.fork() or os._exit(0)",
}


def try_sandbox() -> list[Finding]:
    """Check that a guest is refused what it must be, and can still use its libraries."""
    assignment = Assignment("probe", "", {"refused": Exercise("refused", "", 1)})
    program = CompiledWork(Work.of("probe", _PROBE), assignment.exercises)
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        closing(ForkServer(confined=True)) as server,
        closing(Guests(GuestSetup(assignment, server.start), program)) as guests,
    ):
        file = Path(folder, "canary")
        file.touch()
        values = {"file": str(file), "port": listener.getsockname()[1], "pid": os.getpid()}
        try:
            refused = guests.get().functions["refused"]
            held = {what: refused(code, values) for what, code in _MUST_BE_REFUSED.items()}
            works = not refused("import scipy.linalg; open('scratch', 'w').close()", {})
        except (ConnectionError, Fault, Stopped) as error:
            return [Finding("Sandbox", False, f"a confined process does not start: {error}")]
    findings = [Finding(what, ok, "refused" if ok else "NOT refused") for what, ok in held.items()]
    libraries = Finding("Libraries and scratch folder", works, "usable" if works else "refused")
    return [*findings, libraries]
