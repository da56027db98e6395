"""Reads and writes the files under `records/`, by their path from there."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from autograder.base.errors import GraderError
from autograder.base.files import write_atomically, write_durably
from autograder.records.formats import FORMAT

T = TypeVar("T")
LOCK_SECONDS = 2
BRIEF_LOCK_SECONDS = 120  # for a lock that nobody keeps for long
MIGRATION = "migration.json"  # there only while a migration is under way


class Busy(GraderError):
    """Another command holds the lock."""


def file_stamp(path: Path) -> object:
    """Give a value that changes whenever the file does."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


class Disk:
    """The folder `records/`."""

    is_overlay = False

    def __init__(self, root: Path) -> None:
        self.root = root
        self._held: set[str] = set()

    def read(self, path: str) -> bytes | None:
        """Give a file's bytes, or None if there is no such file."""
        try:
            # Building a Path would take longer than reading one of these small files.
            with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.readall()
        except FileNotFoundError:
            return None

    def read_from(self, path: str, start: int) -> bytes:
        """Give the bytes that a file has from this offset on, if there is such a file."""
        with suppress(FileNotFoundError), (self.root / path).open("rb") as file:
            file.seek(start)
            return file.read()
        return b""

    def has(self, path: str) -> bool:
        """Say whether a file exists."""
        return (self.root / path).exists()

    def names(self, folder: str) -> set[str]:
        """Give the names of the folders inside a folder."""
        try:
            with os.scandir(self.root / folder) as entries:
                return {entry.name for entry in entries if entry.is_dir()}
        except FileNotFoundError:
            return set()

    def write(self, path: str, data: bytes, *, durable: bool) -> None:
        """Write a whole file or none of it. A `durable` one survives a power cut."""
        write_atomically(self.root / path, data, durable=durable)

    def write_all(self, files: Mapping[str, bytes]) -> None:
        """Write whole, durable files in this order. It is far quicker than one at a time."""
        write_durably({self.root / path: data for path, data in files.items()})

    def append(self, path: str, data: bytes, *, durable: bool) -> int:
        """Add bytes at the end of a file, and give its new size."""
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        with (self.root / path).open("ab") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
            return file.tell()

    def remove(self, path: str) -> None:
        """Delete a file that only marks a step as unfinished."""
        (self.root / path).unlink(missing_ok=True)

    def load(self, path: str, kind: type[T], default: T) -> T:
        """Read a JSON file that cannot be made again, so that damage to it is an error."""
        data = self.read(path)
        try:
            return default if data is None else msgspec.json.decode(data, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self.damaged(path, str(error)) from None

    def recall(self, path: str, kind: type[T]) -> T | None:
        """Read a JSON file that can be made again. Give None if it is missing or damaged."""
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            return msgspec.json.decode(self.read(path) or b"", type=kind)
        return None

    def save(self, path: str, value: Any, *, durable: bool) -> None:
        """Write a value as JSON."""
        self.write(path, msgspec.json.encode(value) + b"\n", durable=durable)

    def damaged(self, path: str, how: str) -> GraderError:
        """Make the error that reports a damaged file."""
        return GraderError(f"{self.root / path} is damaged ({how}). Restore it from a backup.")

    @contextmanager
    def writing(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """Hold the lock on `name`. The system lets go of it if the process dies."""
        with ExitStack() as stack:
            try:
                stack.enter_context(self._holding(name, LOCK_SECONDS if wait else 0))
            except Busy:
                if not wait:
                    raise
                # If the holder is `writing_briefly`, this waits for it and goes next.
                with self.taking_turns(f"{name}.brief"):
                    stack.enter_context(self._holding(name, 0))
            yield

    @contextmanager
    def writing_briefly(self, name: str) -> Iterator[None]:
        """Hold the lock on `name` if it is free. Other commands wait, and are not turned away."""
        with self.taking_turns(f"{name}.brief"), self._holding(name, 0):
            yield

    def taking_turns(self, name: str) -> AbstractContextManager[None]:
        """Hold a lock that nobody keeps for long, and so is worth waiting for."""
        return self._holding(name, BRIEF_LOCK_SECONDS)

    @contextmanager
    def _holding(self, name: str, seconds: float) -> Iterator[None]:
        import filelock

        if self.is_overlay or name in self._held:
            yield
            return
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        # Whoever may enter the course may take the lock, such as the others of a staff group.
        lock = filelock.FileLock(self.root / "locks" / name, mode=0o666)
        try:
            lock.acquire(timeout=seconds)
        except filelock.Timeout:
            raise Busy(
                f"Another grader command is working on {name} in {self.root.parent}. "
                "Wait for it to finish, then run this again."
            ) from None
        self._held.add(name)
        try:
            if not self.has("format"):
                self.save("format", FORMAT, durable=True)
            yield
        finally:
            self._held.remove(name)
            lock.release()
