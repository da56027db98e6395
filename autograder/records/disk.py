"""Reads and writes the files under `records/`, by their path from there."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar

import msgspec

from autograder.course import Course
from autograder.errors import GraderError
from autograder.files import write_atomically
from autograder.records.formats import FORMAT

T = TypeVar("T")
LOCK_SECONDS = 2


class Disk:
    def __init__(self, course: Course) -> None:
        self.root = course.root / "records"
        if (found := self.load("format", int, FORMAT)) > FORMAT:
            raise GraderError(f"{self.root} is in format {found}. Upgrade gradekit to use it.")

    def read(self, path: str) -> bytes | None:
        try:
            # Building a Path would take longer than reading one of these small files.
            with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.readall()
        except FileNotFoundError:
            return None

    def has(self, path: str) -> bool:
        return (self.root / path).exists()

    def names(self, folder: str) -> set[str]:
        try:
            with os.scandir(self.root / folder) as entries:
                return {entry.name for entry in entries if entry.is_dir()}
        except FileNotFoundError:
            return set()

    def write(self, path: str, data: bytes, *, durable: bool) -> None:
        try:
            write_atomically(self.root / path, data, durable=durable)
        except OSError as error:  # A full disk names no file.
            raise OSError(error.errno, error.strerror, str(self.root / path)) from None

    def load(self, path: str, kind: type[T], default: T) -> T:
        """A file that cannot be made again."""
        data = self.read(path)
        try:
            return default if data is None else msgspec.json.decode(data, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self.damaged(path, str(error)) from None

    def recall(self, path: str, kind: type[T]) -> T | None:
        """A file that grading makes again if a power cut has damaged it."""
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            return msgspec.json.decode(self.read(path) or b"", type=kind)
        return None

    def save(self, path: str, value: Any, *, durable: bool) -> None:
        self.write(path, msgspec.json.encode(value) + b"\n", durable=durable)

    def damaged(self, path: str, how: str) -> GraderError:
        return GraderError(f"{self.root / path} is damaged ({how}). Restore it from a backup.")

    @contextmanager
    def writing(self, name: str) -> Iterator[None]:
        """Be the one writer of `name`. The system lets go of the lock if the process dies."""
        import filelock

        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.root / "locks" / name)
        try:
            lock.acquire(timeout=LOCK_SECONDS)
        except filelock.Timeout:
            raise GraderError(
                f"Another grader command is working on {name} in {self.root.parent}. "
                "Wait for it to finish, then run this again."
            ) from None
        try:
            if not self.has("format"):
                self.save("format", FORMAT, durable=True)
            yield
        finally:
            lock.release()


class Rehearsal(Disk):
    """Reads the records, but keeps what it writes in a nameless temporary file."""

    def __init__(self, course: Course, spool: IO[bytes]) -> None:
        self._spool = spool
        self._written: dict[str, tuple[int, int]] = {}
        super().__init__(course)

    @classmethod
    @contextmanager
    def of(cls, course: Course) -> Iterator["Rehearsal"]:
        with tempfile.TemporaryFile() as spool:
            yield cls(course, spool)

    def read(self, path: str) -> bytes | None:
        if path not in self._written:
            return super().read(path)
        start, size = self._written[path]
        self._spool.seek(start)
        return self._spool.read(size)

    def has(self, path: str) -> bool:
        return path in self._written or super().has(path)

    def names(self, folder: str) -> set[str]:
        inside = (p.removeprefix(f"{folder}/") for p in self._written if p.startswith(f"{folder}/"))
        return super().names(folder) | {path.partition("/")[0] for path in inside}

    def write(self, path: str, data: bytes, *, durable: bool) -> None:
        self._written[path] = self._spool.seek(0, os.SEEK_END), len(data)
        self._spool.write(data)
