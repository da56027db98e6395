"""Reads one student's files, within the limits of a submission."""

import io
import zipfile
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.base.names import folded, storable
from autograder.intake import limits
from autograder.intake.entries import ZIP_ERRORS, Entry, Unreadable, ZipEntry
from autograder.intake.kinds import CHECKPOINTS, SOURCES, FileKind, is_checkpoint, kind_of
from autograder.intake.limits import megabytes
from autograder.model.submission import SubmittedFile

NOT_WORK = "it belongs to an editor, a tool or the operating system"
RELEASED = "it came with the assignment"

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_LONGEST_NAME = 255
_FILE_BYTES = {
    FileKind.MODULE: limits.CODE_BYTES,
    FileKind.NOTEBOOK: limits.NOTEBOOK_BYTES,
    FileKind.ZIP: limits.ZIP_BYTES,
}


def is_clutter(name: str) -> bool:
    """Say whether a name belongs to an editor, a tool or the operating system."""
    return name.startswith((".", "~$")) or name in _CLUTTER


def _is_of_no_use(path: str, entry: Entry) -> bool:
    """Say whether an entry is clutter.

    Jupyter's copies of source files are kept, since one may be all that is left of the work.
    """
    name = path.rpartition("/")[2]
    if entry.is_folder and name == CHECKPOINTS:
        return False
    return is_clutter(name) or (is_checkpoint(path) and kind_of(path) not in SOURCES)


def _is_secondary(path: str) -> bool:
    return kind_of(path) not in SOURCES or is_checkpoint(path)


@dataclass
class Gatherer:
    """Reads one submission's files, and counts them against its limits.

    The path of a folder that was not read ends in "/".
    """

    entries_left: int = limits.SUBMISSION_ENTRIES
    bytes_left: int = limits.SUBMISSION_BYTES
    other_bytes_left: int = limits.SUBMISSION_OTHER_BYTES
    zip_entries_left: int = limits.ZIP_ENTRIES
    taken: set[str] = field(default_factory=set)

    def gather(self, entries: Iterable[tuple[str, Entry]], prefix: str = "") -> list[SubmittedFile]:
        """Read the named entries, and all that is in them."""
        files, unread = [], []
        waiting = deque((self._path(prefix, name), entry, 1) for name, entry in entries)
        while waiting:  # breadth first, so that deep data cannot crowd out the work
            path, entry, depth = waiting.popleft()
            try:
                if _is_of_no_use(path, entry):
                    raise Unreadable(NOT_WORK)
                if not entry.is_folder:
                    files.append((path, entry))
                    continue
                for child in self._children(entry, depth):
                    waiting.append((self._path(f"{path}/", child.name), child, depth + 1))
            except Unreadable as why:
                unread.append(SubmittedFile(path + "/" * entry.is_folder, None, str(why)))
        files.sort(key=lambda file: (_is_secondary(file[0]), file[1].size))
        return sorted([*(self._read(*file) for file in files), *unread], key=lambda file: file.path)

    def unpack(self, files: Iterable[SubmittedFile], depth: int = 1) -> list[SubmittedFile]:
        """Give `files` with each zip replaced by what it holds, at `name.zip/inner/path`."""
        unpacked = []
        for file in files:
            if file.data is None or kind_of(file.path) is not FileKind.ZIP:
                unpacked.append(file)
                continue
            try:
                inside = self.gather(self._open_zip(file.data, depth), f"{file.path}/")
                unpacked += self.unpack(inside, depth + 1)
            except Unreadable as why:
                unpacked.append(SubmittedFile(file.path, None, str(why)))
        return unpacked

    def _open_zip(self, data: bytes, depth: int) -> list[tuple[str, Entry]]:
        if depth > limits.ZIP_DEPTH:
            raise Unreadable(f"zips are opened only {limits.ZIP_DEPTH} deep")
        # Each member has this mark. Counting them is far quicker than listing them.
        count = data.count(b"PK\x01\x02")
        if count > self.zip_entries_left:
            raise Unreadable(f"a submission's zips may hold {limits.ZIP_ENTRIES:,} files")
        self.zip_entries_left -= count
        try:
            root = ZipEntry.root("", zipfile.ZipFile(io.BytesIO(data)))
        except ZIP_ERRORS:
            raise Unreadable("it is damaged, or not a zip") from None
        if root.escapes:
            raise Unreadable("it has a path that leads outside the zip")
        size = sum(member.file_size for member in root.members)
        if size > max(limits.NOTEBOOK_BYTES, limits.ZIP_RATIO * len(data)):
            raise Unreadable(f"it unpacks to more than {limits.ZIP_RATIO} times its size")
        children = self._children(root, 0)
        if not children:
            raise Unreadable("it is empty")
        return [(child.name, child) for child in children]

    def _children(self, folder: Entry, depth: int) -> list[Entry]:
        if depth > limits.FOLDER_DEPTH:
            raise Unreadable(f"it is more than {limits.FOLDER_DEPTH} folders deep")
        if self.entries_left <= 0:
            raise Unreadable(f"the submission has more than {limits.SUBMISSION_ENTRIES:,} files")
        children = folder.children(limits.FOLDER_ENTRIES if depth else limits.SUBMISSION_ENTRIES)
        names = {child.name for child in children}
        # Some students keep their work in the environment's own folder.
        is_environment = folder.name == "venv" or names & _ENVIRONMENT_MARKS
        if is_environment and not any(kind_of(name) in SOURCES for name in names):
            raise Unreadable(NOT_WORK)
        if folder.name == "autograder" and "checks" in names:
            raise Unreadable(RELEASED)
        self.entries_left -= len(children)
        return children

    def _read(self, path: str, entry: Entry) -> SubmittedFile:
        kind = kind_of(path)
        limit = _FILE_BYTES.get(kind, limits.OTHER_BYTES)
        is_other = kind not in _FILE_BYTES
        if entry.size > limit:
            return SubmittedFile(path, None, f"it is larger than {megabytes(limit)}")
        if entry.size > self.bytes_left or (is_other and entry.size > self.other_bytes_left):
            return SubmittedFile(path, None, "the submission is too large to keep all of it")
        self.bytes_left -= entry.size
        self.other_bytes_left -= entry.size * is_other
        try:
            return SubmittedFile(path, entry.read())
        except Unreadable as why:
            return SubmittedFile(path, None, str(why))

    def _path(self, prefix: str, name: str) -> str:
        """Give a path that no other file of the submission has, even where case is ignored."""
        name = storable(name[-_LONGEST_NAME:]).replace("/", "_").replace("\\", "_")
        stem, dot, suffix = (name if name.strip(".") else "_").partition(".")
        path = f"{prefix}{stem}{dot}{suffix}"
        if folded(path) in self.taken:
            path = f"{prefix}{stem} ({len(self.taken)}){dot}{suffix}"
        while folded(path) in self.taken:
            path += "_"
        self.taken.add(folded(path))
        return path
