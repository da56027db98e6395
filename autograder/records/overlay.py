"""Holds changes to the records aside, to be thrown away or made all together."""

import os
from collections.abc import Mapping
from typing import IO

from autograder.records.disk import Disk


class Overlay(Disk):
    """The records as they would be after some writes, which go to a spool until `commit`.

    It takes no locks, and takes in no edits from formgrader.
    """

    is_overlay = True

    def __init__(self, base: Disk, spool: IO[bytes]) -> None:
        super().__init__(base.root)
        self._base, self._spool = base, spool
        self._written: dict[str, tuple[int, int]] = {}  # the latest comes last
        self._appended: dict[str, bytearray] = {}

    @property
    def size(self) -> int:
        """How many bytes wait in the spool."""
        return self._spool.seek(0, os.SEEK_END)

    def commit(self) -> None:
        """Make the writes in the order in which they came, and then the additions to journals."""
        self._base.write_all({path: self.read(path) or b"" for path in self._written})
        for path, data in self._appended.items():
            self._base.append(path, bytes(data), durable=False)
        self._written, self._appended = {}, {}
        self._spool.truncate(0)

    def read(self, path: str) -> bytes | None:
        """Give what was written to a file here, or else the real file's bytes."""
        if path not in self._written:
            return self._base.read(path)
        start, size = self._written[path]
        self._spool.seek(start)
        return self._spool.read(size)

    def has(self, path: str) -> bool:
        """Say whether a file exists, or has been written here."""
        return path in self._written or self._base.has(path)

    def names(self, folder: str) -> set[str]:
        """Give the names of the folders inside a folder, with those that were made here."""
        inside = (p.removeprefix(f"{folder}/") for p in self._written if p.startswith(f"{folder}/"))
        return self._base.names(folder) | {path.partition("/")[0] for path in inside if "/" in path}

    def write(self, path: str, data: bytes, *, durable: bool) -> None:
        """Keep a file's bytes in the spool."""
        self.remove(path)
        self._written[path] = self.size, len(data)
        self._spool.write(data)

    def write_all(self, files: Mapping[str, bytes]) -> None:
        """Keep these files' bytes in the spool."""
        for path, data in files.items():
            self.write(path, data, durable=True)

    def remove(self, path: str) -> None:
        """Forget what was written to a file here."""
        self._written.pop(path, None)

    def append(self, path: str, data: bytes, *, durable: bool) -> int:
        """Keep an addition to a journal, which only other processes read."""
        self._appended.setdefault(path, bytearray()).extend(data)
        return 0
