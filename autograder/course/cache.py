"""Keeps what was learnt by running an assignment's own code. All of it can be made again.

It lies in a private folder of the user's, so that no copy of a course carries it.
"""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.base.digests import digest
from autograder.base.files import write_atomically

Value = TypeVar("Value")

_KEPT_SECONDS = 30 * 24 * 3600


def cache_home() -> Path:
    """Give the folder that holds every cache of this user's."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(base, "gradekit", "results").absolute()


@dataclass(frozen=True)
class Cache:
    """The entries of one assignment. One that cannot be read or written is simply absent."""

    folder: Path | None  # None keeps nothing

    @classmethod
    def of(cls, root: Path, name: str) -> "Cache":
        """Open the cache of an assignment of the course in `root`."""
        home = cache_home()
        try:
            home.parent.mkdir(parents=True, exist_ok=True)
            home.mkdir(mode=0o700, exist_ok=True)
            if not _is_private(home):
                return cls(None)
        except OSError:
            return cls(None)
        folder = home / digest(os.fsencode(root / name))[:32]
        if not folder.exists():
            _remove_unused(home)
        return cls(folder)

    def get(self, name: str, key: str, kind: type[Value]) -> Value | None:
        """Give the entry of this name, if it was stored under this key."""
        if self.folder:
            with suppress(OSError, msgspec.DecodeError):
                stamp, _, data = self._path(name).read_bytes().partition(b"\n")
                if stamp == _stamp(key, data):
                    return msgspec.msgpack.decode(data, type=kind)
        return None

    def put(self, name: str, key: str, value: object) -> None:
        """Replace the entry of this name."""
        if self.folder:
            with suppress(OSError, UnicodeError, OverflowError):
                data = msgspec.msgpack.encode(value)
                write_atomically(self._path(name), _stamp(key, data) + b"\n" + data)

    def clear(self) -> None:
        """Forget every entry."""
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, name: str) -> Path:
        assert self.folder
        return self.folder / digest(name)[:32]


def _stamp(key: str, data: bytes) -> bytes:
    """Cover the data too, so that a damaged entry is never believed."""
    return digest(key.encode() + data).encode()


def _is_private(folder: Path) -> bool:
    if not hasattr(os, "getuid"):
        return True  # Windows keeps a user's own folder from the others
    if folder.stat().st_uid != os.getuid():
        return False
    folder.chmod(0o700)
    return True


def _remove_unused(home: Path) -> None:
    with suppress(OSError):
        for folder in home.iterdir():
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
