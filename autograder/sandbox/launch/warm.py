"""The warm process: imports the libraries once, then forks a confined guest on each request."""

import contextlib
import gc
import importlib
import json
import os
import resource
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from autograder.sandbox.confine import limits, support
from autograder.sandbox.guest import serving
from autograder.sandbox.launch import scratch

_MAX_FILE_BYTES = 64 << 20
_MAX_OPEN_FILES = 128


def main(descriptor: str, settings: str) -> None:
    """Run as the warm process, which takes its orders on this descriptor."""
    parsed = json.loads(settings)
    for name in parsed["preload"]:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    serving.prepare()
    _serve(socket.socket(fileno=int(descriptor)), parsed)


def _serve(control: socket.socket, settings: dict[str, Any]) -> NoReturn:
    try:
        with scratch.scratch_root(Path(settings["temporary"])) as root:
            server = _Server(control, root, settings)
            gc.freeze()  # or each guest's collector would copy every page
            gc.enable()
            try:
                with contextlib.suppress(ConnectionError):
                    server.run()
            finally:
                server.end_all()
    except OSError as error:
        print(f"The sandbox stopped: {error}", file=sys.stderr, flush=True)
    os._exit(0)


def _confinement(root: Path, settings: dict[str, Any]) -> Callable[[Path], None]:
    """What a guest does to itself, given its scratch folder."""
    steps: list[Callable[[Path], None]] = []
    if (user := settings["user"]) is not None:
        root.chmod(0o711)
        steps.append(partial(limits.become, user))
    if settings["confined"]:
        from autograder.sandbox.confine.filesystem import FileRules

        files = FileRules(root, settings["secrets"], settings["barred"], settings["readable"])
        steps.append(files.apply)
    if settings["confined"] or (user is not None and support.seccomp().ok):
        from autograder.sandbox.confine.syscalls import SyscallRules

        syscalls = SyscallRules()
        steps.append(lambda folder: syscalls.apply())

    def confine(folder: Path) -> None:
        for step in steps:
            step(folder)

    return confine


class _Server:
    def __init__(self, control: socket.socket, root: Path, settings: dict[str, Any]) -> None:
        self._control = control
        self._root = root
        self._settings = settings
        self._confine = _confinement(root, settings)
        self._memory = limits.address_space() + (settings["memory_mb"] << 20)
        self._folders: dict[int, Path] = {}
        self._started = 0

    def run(self) -> None:
        while True:
            message, descriptors, _, _ = socket.recv_fds(self._control, 64, 1)
            if not message:
                return
            if message == b"twin":
                self._fork_twin(socket.socket(fileno=descriptors[0]))
            elif descriptors:
                pid = self._start(descriptors[0])
                self._control.send(b"%d %s" % (pid, bytes(self._folders[pid])))
            else:
                self._control.send(b"%d" % self._end(int(message)))

    def end_all(self) -> None:
        for pid in list(self._folders):
            self._end(pid)

    def _fork_twin(self, control: socket.socket) -> None:
        """The twin has a scratch folder and rules of its own, so either may end first."""
        if os.fork() == 0:
            try:
                self._control.close()
                if control.recv(1, socket.MSG_PEEK):  # a spare worker may never need it
                    _serve(control, self._settings)
            finally:
                os._exit(0)
        control.close()

    def _start(self, channel: int) -> int:
        self._started += 1
        folder = self._root / str(self._started)
        folder.mkdir()
        if (pid := os.fork()) == 0:
            self._become_guest(channel, folder)
        os.close(channel)
        self._folders[pid] = folder
        return pid

    def _end(self, pid: int) -> int:
        # Only now is it reaped, so until now its id cannot have passed to another process.
        folder = self._folders.pop(pid)
        os.kill(pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        scratch.remove(folder)
        return code

    def _become_guest(self, channel: int, folder: Path) -> NoReturn:
        try:
            limits.die_with_parent()
            os.chdir(folder)
            os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
            os.dup2(0, 2)  # standard input is the null device
            limits.lower(resource.RLIMIT_AS, self._memory)
            limits.lower(resource.RLIMIT_FSIZE, _MAX_FILE_BYTES)
            limits.lower(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
            limits.lower(resource.RLIMIT_CORE, 0)
            self._confine(folder)
            os.closerange(3, channel)
            os.closerange(channel + 1, _MAX_OPEN_FILES)
            serving.serve(channel, channel)
        finally:
            os._exit(1)
