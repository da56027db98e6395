"""Keeps feedback pages and the gradebook in step with the markers, in a process of its own.

Markers never wait for it. It outlives a killed server just long enough to finish, and while
`grade` has the assignment's lock it waits for its turn.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.nbgrader.opening import open_class, open_records
from autograder.records.disk import Busy, file_stamp
from autograder.staff.hand_marking.feed import Feed
from autograder.staff.publishing import Publisher

_PAUSE_SECONDS = 0.25
_RETRY_SECONDS = 5  # after an error
_TURN_SECONDS = 3  # for which pages are written, before another command may have the lock
_SHARE_FOR_FORMGRADER = 0.1  # of the time, at most
_LAST_SECONDS = 20  # for which a server that is stopping waits


@contextmanager
def publishing(course: Course, names: list[str]) -> Iterator[None]:
    """Publish these assignments' changes for as long as the block runs, and then what is left."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(course.root), *names],
        stdin=subprocess.PIPE,  # which closes however this process ends
        stdout=subprocess.DEVNULL,
        process_group=0,  # out of reach of Ctrl-C. In a new session, Linux would ignore its `nice`.
    )
    try:
        yield
    finally:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_LAST_SECONDS)


class Backlog:
    """The students of one assignment whose pages or gradebook rows may be out of date."""

    def __init__(self, course: Course, name: str) -> None:
        self._root, self._name, self._feed = course.root, name, Feed(course, name)
        self._changed: set[str] = set()  # by folder
        self._rest: list[str] | None = None  # of the whole class; None until it is listed
        self._gradebook: object = None
        self._next_look = 0.0

    def work_off(self) -> bool:
        """Publish for one turn, and say whether anything is left."""
        news, gradebook = self._feed.take(), file_stamp(self._root / "gradebook.db")
        self._changed |= news.folders
        if news.settings:
            self._rest = None
        started = time.monotonic()
        may_have_edits = gradebook != self._gradebook and started > self._next_look
        if self._changed or self._rest != [] or may_have_edits:
            try:
                self._take_a_turn()
            except Busy:
                return bool(self._changed) or self._rest != []
            # Every assignment's marks change the one gradebook, so looking is kept to a share.
            self._gradebook = gradebook
            self._next_look = started + (time.monotonic() - started) / _SHARE_FOR_FORMGRADER
        return bool(self._changed or self._rest)

    def _take_a_turn(self) -> None:
        course = Course.open(self._root)
        disk = open_records(course)
        with disk.writing_briefly(self._name):
            records = open_class(course, self._name, disk)
            if not records.origins:  # nothing has been collected, so nobody has a page yet
                self._changed, self._rest = set(), []
                return
            groups = records.seating.groups
            changed = [
                student
                for student in records.people
                if not self._changed.isdisjoint([student, *groups[student].folders])
            ]
            rest = list(records.people) if self._rest is None else self._rest
            output, done = Publisher(records), 0
            students = [each for each in dict.fromkeys([*changed, *rest]) if each in records.people]
            deadline = time.monotonic() + _TURN_SECONDS
            while done < len(students) and (done == 0 or time.monotonic() < deadline):
                output.add(records.record(students[done]))
                done += 1
            output.finish()  # which also logs what was typed in formgrader
            self._changed, self._rest = set(), students[done:]


def _watch_the_server() -> threading.Event:
    """Give an event that is set when our input closes. Windows cannot `select` on a pipe."""
    ended = threading.Event()

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        ended.set()

    threading.Thread(target=wait, daemon=True).start()
    return ended


def _follow(root: Path, names: list[str]) -> None:
    backlogs = [Backlog(Course.open(root), name) for name in names]
    said: set[str] = set()
    is_last, server_ended = False, _watch_the_server()
    while True:
        pause, is_behind = _PAUSE_SECONDS, False
        for backlog in backlogs:
            try:
                is_behind |= backlog.work_off()
            except (GraderError, OSError) as error:
                pause = _RETRY_SECONDS
                if str(error) not in said:
                    print(f"Marks are saved, but not yet published: {error}", file=sys.stderr)
                said.add(str(error))
        if is_last and not is_behind:
            return
        if is_last:
            time.sleep(pause)
        else:
            is_last = server_ended.wait(pause)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)  # the markers' requests come first
    _follow(Path(sys.argv[1]), sys.argv[2:])
