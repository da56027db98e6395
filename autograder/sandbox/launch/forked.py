"""The trusted side's hold on a warm process and the guests that it forks. Linux only."""

import contextlib
import io
import json
import os
import signal
import socket
import struct
import subprocess
import tempfile
from pathlib import Path
from time import clock_gettime, monotonic  # a check may patch `time`

from autograder.model.judgement import Verdict
from autograder.sandbox.launch import interpreter
from autograder.sandbox.launch.link import Stopped

_WAIT = 0.02
_MAX_ANSWER_BYTES = 4200  # a process id and a path
# The backstop for a guest that neither computes nor is ever seen asleep.
_WALL_TIME_SHARE = 1 / 40
_MAX_THREADS = 64
_MAX_WRITTEN_BYTES = 512 << 20
_HOARDED_BYTES = 200 << 20


class ForkServer:
    """Starts a warm process, and has it fork a guest whenever one is needed."""

    def __init__(
        self,
        *,
        confined: bool,
        user: int | None = None,
        preload: tuple[str, ...] = (),
        memory_mb: int = 512,
        secrets: tuple[str, ...] = (),
        barred: tuple[str, ...] = (),
        readable: tuple[str, ...] = (),
    ) -> None:
        self.user = user
        settings = {
            "confined": confined,
            "user": user,
            "preload": preload,
            "memory_mb": memory_mb,
            "secrets": secrets,
            "barred": barred,
            "readable": readable,
            "temporary": tempfile.gettempdir(),
        }
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, Path(os.devnull).open("r+b") as nowhere:
            self._process = subprocess.Popen(
                interpreter.command(
                    "autograder.sandbox.launch.warm", str(theirs.fileno()), json.dumps(settings)
                ),
                stdin=nowhere,
                stdout=nowhere,
                pass_fds=[theirs.fileno()],
                cwd="/",
                env={**interpreter.clean_environment(), "TMPDIR": tempfile.gettempdir()},
                # It outlives a Ctrl-C or a kill just long enough to clear up.
                start_new_session=True,
            )

    def start(self) -> "ForkedLink":
        """Start a guest."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"start"], [theirs.fileno()])
        pid, _, folder = self._answer().partition(b" ")
        return ForkedLink(self, int(pid), Path(os.fsdecode(folder)), ours)

    def end(self, pid: int) -> int:
        """End a guest, remove its folder and give its exit code."""
        self._control.send(b"%d" % pid)
        return int(self._answer())

    def twin(self) -> socket.socket:
        """Have the warm process fork another like itself, and give the socket that controls it."""
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            socket.send_fds(self._control, [b"twin"], [theirs.fileno()])
        return ours

    def switch_to(self, twin: socket.socket) -> None:
        """In a fork of this process, leave the warm process to the parent and use its twin."""
        self._control.close()
        self._control = twin

    def close(self) -> None:
        """End the warm process and its guests."""
        self._control.close()
        self._process.wait()  # in a fork, which is not its parent, this returns at once

    def _answer(self) -> bytes:
        if not (answer := self._control.recv(_MAX_ANSWER_BYTES)):
            raise ConnectionError("the sandbox's warm process has ended")
        return answer


class ForkedLink:
    """A guest that was forked from the warm process.

    It is charged for processor time and time asleep, so that a busy machine changes no grade.
    """

    def __init__(self, server: ForkServer, pid: int, folder: Path, channel: socket.socket) -> None:
        self.folder = folder
        self._server = server
        self._pid = pid
        self._channel = channel
        # The kernel's own timeouts, since Python's cost a further system call each way.
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            channel.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", 0, int(_WAIT * 1e6)))
        self._cpu_clock = (~pid << 3) | 2  # what clock_getcpuclockid(3) computes
        self._cpu = self._asleep = self._waited = self._inspected_at = 0.0
        self._was_asleep = False
        self._code: int | None = None

    def hand_over_files(self) -> None:
        """Give the guest's user whatever we have put in its folder."""
        if (user := self._server.user) is not None:
            for _, folders, files, parent in os.fwalk(self.folder):
                for name in folders + files:
                    facts = os.stat(name, dir_fd=parent, follow_symlinks=False)
                    if name in folders or facts.st_nlink == 1:  # a hard link may be to any file
                        os.chown(name, user, user, dir_fd=parent, follow_symlinks=False)

    def write(self, data: memoryview) -> int:
        """Send some of `data`, and say how much."""
        try:
            return self._channel.send(data)
        except BlockingIOError:
            self._note_wait()
            return 0
        except ConnectionError:
            return len(data)  # the next read finds it ended

    def read(self) -> bytes | None:
        """Give what has arrived: None after a short wait for nothing, and no bytes at the end."""
        start = monotonic()
        try:
            data = self._channel.recv(1 << 16)
        except BlockingIOError:
            self._note_wait()
            return None
        except ConnectionError:
            return b""
        self._waited += min(monotonic() - start, _WAIT)
        self._was_asleep = False
        return data

    def spent(self) -> float:
        """Give the seconds that the guest has used so far."""
        with contextlib.suppress(OSError):
            self._cpu = clock_gettime(self._cpu_clock)
        if self._cpu - self._inspected_at > 2 * _WAIT:
            self._inspected_at = self._cpu
            if self._number("status", "Threads") > _MAX_THREADS:
                raise Stopped(Verdict.MEMORY, f"It started over {_MAX_THREADS} threads.")
            if self._number("io", "wchar") > _MAX_WRITTEN_BYTES:
                raise Stopped(Verdict.MEMORY, f"It wrote over {_MAX_WRITTEN_BYTES >> 20} MB.")
        return self._cpu + self._asleep + self._waited * _WALL_TIME_SHARE

    def out_of_time(self) -> Stopped:
        """Interrupt the guest, and say what it was doing."""
        if self._number("status", "RssAnon") << 10 > _HOARDED_BYTES:
            stop = Stopped(Verdict.MEMORY, "It kept taking more memory, and never finished.")
        elif self._was_asleep:
            stop = Stopped(Verdict.TIMEOUT, "It ran out of time while it slept or waited.")
        else:
            stop = Stopped(Verdict.TIMEOUT, "It ran out of time: look for a loop that never ends.")
        with contextlib.suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGINT)
        return stop

    def close(self) -> int:
        """End the guest, and give its exit code."""
        if self._code is None:
            self._code = self._server.end(self._pid)
            self._channel.close()
        return self._code

    def _note_wait(self) -> None:
        # A guest that has just answered is asleep too, so only a second silent wait counts.
        self._waited += _WAIT
        self._asleep += _WAIT * self._was_asleep
        self._was_asleep = self._fact("status", "State") not in ("R", "D")

    def _number(self, file: str, key: str) -> int:
        return int(self._fact(file, key) or 0)

    def _fact(self, file: str, key: str) -> str:
        with contextlib.suppress(OSError), io.FileIO(f"/proc/{self._pid}/{file}") as facts:
            if value := facts.readall().partition(f"\n{key}:".encode())[2]:
                return value.split(maxsplit=1)[0].decode()
        return ""
