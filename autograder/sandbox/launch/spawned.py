"""A guest in a plain process, with a time limit and no confinement. Works on every system."""

import _thread
import contextlib
import gc
import importlib
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from time import monotonic  # a check may patch `time`

from autograder.model.judgement import Verdict
from autograder.sandbox.guest import serving
from autograder.sandbox.launch import interpreter
from autograder.sandbox.launch.link import Stopped

_WAIT = 0.02
# Only wall time can be measured everywhere, so it counts at a discount.
_WALL_TIME_SHARE = 0.5
_START_UP_SHARE = 0.05  # before its first answer, none of the student's code has run
# Its input ends when the host does. It tries again, since Windows keeps a folder that is in use.
_SWEEP = """\
import os, shutil, sys, time
sys.stdin.read()
for _ in range(10):
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    if not os.path.exists(sys.argv[1]):
        break
    time.sleep(0.5)
"""


class _Scratch:
    """A temporary folder that goes even if we are killed with our group, as a kernel is."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="gradekit-", ignore_cleanup_errors=True)
        self.path = self._folder.name
        self._sweeper = subprocess.Popen(
            [sys.executable, "-S", "-P", "-c", _SWEEP, self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=interpreter.clean_environment(),
            start_new_session=True,
        )

    def remove(self) -> None:
        self._folder.cleanup()
        with self._sweeper:
            self._sweeper.kill()


class SpawnedLink:
    """A guest in a new, unconfined process."""

    def __init__(self, preload: tuple[str, ...] = ()) -> None:
        self._scratch = _Scratch()
        self.folder = Path(self._scratch.path).resolve()
        homes = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), self._scratch.path)
        # A third pipe, which closes when we end, however that happens. It goes as standard error.
        theirs, self._lifeline = os.pipe()
        self._process = subprocess.Popen(
            interpreter.command(__name__, *preload),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=theirs,
            cwd=self._scratch.path,
            env={**interpreter.clean_environment(), **homes, "PATH": os.environ.get("PATH", "")},
            bufsize=0,
        )
        os.close(theirs)
        self._chunks: queue.Queue[bytes] = queue.Queue()
        self._charged, self._share = 0.0, _START_UP_SHARE
        # Windows cannot wait on a pipe with a time limit.
        threading.Thread(target=self._relay, daemon=True).start()

    def _relay(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while chunk := pipe.read(1 << 16):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    @property
    def has_ended(self) -> bool:
        """Whether the process is gone."""
        return self._process.poll() is not None

    def hand_over_files(self) -> None:
        """Do nothing, since the guest runs as our own user."""

    def write(self, data: memoryview) -> int:
        """Send some of `data`, and say how much."""
        assert self._process.stdin
        try:
            return self._process.stdin.write(data)
        except OSError:
            return len(data)  # the next read finds it ended

    def read(self) -> bytes | None:
        """Give what has arrived: None after a short wait for nothing, and no bytes at the end."""
        start, chunk = monotonic(), None
        with contextlib.suppress(queue.Empty):
            chunk = self._chunks.get(timeout=_WAIT)
        self._charged += min(monotonic() - start, 10 * _WAIT) * self._share
        if chunk:
            self._share = _WALL_TIME_SHARE
        return chunk

    def spent(self) -> float:
        """Give the seconds that the guest has used so far."""
        return self._charged

    def out_of_time(self) -> Stopped:
        """Interrupt the guest, and say what it was doing."""
        if sys.platform == "win32":  # which has no signal for one process alone
            with contextlib.suppress(OSError):
                os.write(self._lifeline, b"!")
        else:
            self._process.send_signal(signal.SIGINT)
        return Stopped(Verdict.TIMEOUT, "It ran out of time: a loop never ends, or it is waiting.")

    def close(self) -> int:
        """End the guest, and give its exit code."""
        assert self._process.stdin
        self._process.kill()
        if not self._process.stdin.closed:
            os.close(self._lifeline)
        self._process.stdin.close()
        code = self._process.wait()
        self._scratch.remove()
        return code


class Spawner:
    """Starts unconfined guests, and can keep one ready."""

    def __init__(self, preload: tuple[str, ...] = ()) -> None:
        self._preload = preload
        self._spare: SpawnedLink | None = None

    def warm(self) -> None:
        """Start the next guest now, so that its imports overlap other work."""
        self._spare = self.start()

    def start(self) -> SpawnedLink:
        """Give the guest that is ready, or start one."""
        if self._spare and self._spare.has_ended:  # interrupting a kernel reaches its children
            self.close()
        link, self._spare = self._spare or SpawnedLink(self._preload), None
        return link

    def close(self) -> None:
        """End the guest that is ready, if there is one."""
        if self._spare:
            self._spare.close()
            self._spare = None


def _watch(lifeline: int) -> None:
    """Interrupt the student's code whenever the host asks, and end when the host does."""
    with contextlib.suppress(OSError):
        while os.read(lifeline, 1):
            _thread.interrupt_main()
    os._exit(1)


def main(*preload: str) -> None:
    """Run as a spawned guest, after importing these modules."""
    # The protocol moves off the standard descriptors, where compiled libraries print.
    incoming, outgoing, lifeline = os.dup(0), os.dup(1), os.dup(2)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    threading.Thread(target=_watch, args=(lifeline,), daemon=True).start()
    for name in preload:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    serving.prepare()
    gc.freeze()
    gc.enable()
    serving.serve(incoming, outgoing)
