"""Folders and zips behind one interface, which follows no link and opens no special file."""

import itertools
import os
import re
import stat
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.intake.limits import FOLDER_DEPTH

_CAREFULLY = os.O_RDONLY
for _flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"):  # no system has all three
    _CAREFULLY |= getattr(os, _flag, 0)

_LINK = "it is a link, and links are never followed"
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


class Unreadable(Exception):
    """A file or folder cannot be read. The message follows "because", as in "it is a link"."""


@dataclass(frozen=True)
class DiskEntry:
    """A file or folder on disk, as it was when it was listed."""

    name: str
    path: Path
    status: os.stat_result

    @classmethod
    def at(cls, path: Path) -> "DiskEntry":
        """Give the entry at a path, without following a link."""
        return cls(path.name, path, path.lstat())

    @property
    def is_folder(self) -> bool:
        """Say whether it is a folder. A link to one is not."""
        return stat.S_ISDIR(self.status.st_mode)

    @property
    def is_link(self) -> bool:
        """Say whether it is a symbolic link."""
        return stat.S_ISLNK(self.status.st_mode)

    @property
    def size(self) -> int:
        """Give its size in bytes."""
        return self.status.st_size

    def children(self, limit: int) -> list["Entry"]:
        """List what the folder holds, by name. Raise Unreadable if that is more than `limit`."""
        try:
            if os.scandir not in os.supports_fd:
                return self._list(self.path, limit)
            descriptor = self._open()
            try:
                return self._list(descriptor, limit)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise Unreadable(f"it cannot be opened ({error.strerror})") from None

    def read(self) -> bytes:
        """Give the file's bytes, or raise Unreadable."""
        if not stat.S_ISREG(self.status.st_mode):
            raise Unreadable(_LINK if self.is_link else "it is not an ordinary file")
        try:
            with os.fdopen(self._open(), "rb") as file:
                return file.read(self.size)
        except OSError as error:
            raise Unreadable(f"it cannot be opened ({error.strerror})") from None

    def _open(self) -> int:
        # In an exchange the student owns the folder, and can swap in a link after it is listed.
        descriptor = os.open(self.path, _CAREFULLY)
        if not os.path.samestat(os.fstat(descriptor), self.status):
            os.close(descriptor)
            raise Unreadable("it was replaced while it was being collected")
        return descriptor

    def _list(self, folder: Path | int, limit: int) -> list["Entry"]:
        with os.scandir(folder) as listing:
            names = sorted(entry.name for entry in itertools.islice(listing, limit + 1))
        _require_at_most(limit, len(names))
        return [DiskEntry(name, self.path / name, _lstat(folder, name)) for name in names]


def _lstat(folder: Path | int, name: str) -> os.stat_result:
    return os.lstat(name, dir_fd=folder) if isinstance(folder, int) else os.lstat(folder / name)


@dataclass(frozen=True)
class ZipEntry:
    """A member of a zip, or a folder of them."""

    name: str
    archive: zipfile.ZipFile
    members: list[zipfile.ZipInfo]
    depth: int
    is_folder: bool

    @classmethod
    def root(cls, name: str, archive: zipfile.ZipFile) -> "ZipEntry":
        """Give a whole zip as one folder."""
        return cls(name, archive, archive.infolist(), 0, True)

    @property
    def is_link(self) -> bool:
        """Say whether it was a symbolic link when it was packed."""
        return not self.is_folder and stat.S_ISLNK(self.members[0].external_attr >> 16)

    @property
    def size(self) -> int:
        """Give the file's size in bytes, once it is unpacked."""
        return self.members[0].file_size

    @property
    def escapes(self) -> bool:
        """Say whether unpacking it would write outside the folder that it is unpacked in."""
        return any(
            re.search(r"^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.([/\\]|$)", member.filename)
            for member in self.members
        )

    def children(self, limit: int) -> list["Entry"]:
        """List what the folder holds, by name. Raise Unreadable if that is more than `limit`."""
        files, folders = [], dict[str, list[zipfile.ZipInfo]]()
        for member in self.members:
            name, *below = _parts(member)[self.depth :]
            if below:
                folders.setdefault(name, []).append(member)
            elif name:
                files.append(ZipEntry(name, self.archive, [member], self.depth + 1, False))
        _require_at_most(limit, len(files) + len(folders))
        found = [ZipEntry(n, self.archive, m, self.depth + 1, True) for n, m in folders.items()]
        return sorted([*files, *found], key=lambda entry: entry.name)

    def read(self) -> bytes:
        """Give the file's bytes, or raise Unreadable."""
        member = self.members[0]
        if self.is_link:
            raise Unreadable(_LINK)
        if member.flag_bits & _ENCRYPTED:
            raise Unreadable("it is locked with a password")
        # zipfile bounds what it unpacks for these two methods alone.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("it is packed by a method other than the usual Deflate")
        try:
            with self.archive.open(member) as file:
                return file.read(self.size)
        except ZIP_ERRORS:
            raise Unreadable("it is damaged") from None


Entry = DiskEntry | ZipEntry


def _parts(member: zipfile.ZipInfo) -> list[str]:
    """List the folders above a member, and then its name, which is empty for a folder."""
    path = member.filename
    if not path.isascii() and not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Ruby write UTF-8 and do not say so
            path = path.encode("cp437").decode()
    *folders, name = path.replace("\\", "/").split("/", 2 * FOLDER_DEPTH)
    return [*(folder for folder in folders if folder not in ("", ".")), name]


def _require_at_most(limit: int, count: int) -> None:
    if count > limit:
        raise Unreadable(f"it holds more than {limit:,} files")
