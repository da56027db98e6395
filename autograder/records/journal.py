"""Files that only grow, so that a reader can ask what is new at no cost for what is old."""

from contextlib import suppress
from typing import Generic, TypeVar

import msgspec

from autograder.records.disk import Disk

T = TypeVar("T")


class JournalFile(Generic[T]):
    """A file of JSON lines under `records/`, with one reader's place in it."""

    def __init__(self, disk: Disk, path: str, kind: type[T]) -> None:
        self._disk, self._path, self._kind = disk, path, kind
        self._place = 0

    def start(self) -> None:
        """Make the file if there is none, and pass over all that it holds."""
        self._place = self._disk.append(self._path, b"", durable=False)

    @property
    def exists(self) -> bool:
        """Whether anyone has started it or added to it."""
        return self._disk.has(self._path)

    def add(self, *entries: T, durable: bool = False) -> None:
        """Add entries at the end."""
        # The line break in front parts them from any line that a crash cut short.
        lines = b"\n" + msgspec.json.Encoder().encode_lines(entries)
        self._disk.append(self._path, lines, durable=durable)

    def take(self) -> list[T]:
        """Give the entries that were added since the last call."""
        whole_lines, end, _ = self._disk.read_from(self._path, self._place).rpartition(b"\n")
        self._place += len(whole_lines) + len(end)
        entries = []
        for line in filter(None, whole_lines.split(b"\n")):
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                entries.append(msgspec.json.decode(line, type=self._kind))
        return entries
