"""Saves exports, and remembers them, so that no later one destroys what a file holds."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from autograder.base.digests import digest
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.directory import Course
from autograder.lms.sheets.earlier_columns import numbers_in
from autograder.lms.sheets.filled import EarlierExports, Filled, FilledColumn
from autograder.lms.sheets.sheet import sheet_bytes
from autograder.model.grade import Grade
from autograder.nbgrader.opening import open_class, open_records


class SavedExport(Struct, frozen=True):
    """Records what was last written to one path."""

    content: str  # its digest; empty if it also holds edits by hand
    sheet: str = ""  # the digest of the sheet that it is a copy of; empty for plain CSV
    columns: list[FilledColumn] = []


@dataclass(frozen=True)
class _Target:
    """A path to write to, with what is there and what we know of it."""

    course: Course
    path: Path
    content: bytes
    last: SavedExport | None

    @classmethod
    def at(cls, course: Course, path: Path) -> "_Target":
        if path.exists() and not path.is_file():
            raise GraderError(f"{path} is not an ordinary file. Name another with -o.")
        content = path.read_bytes() if path.exists() else b""
        note = _note_path(course, path)
        last = open_records(course).recall(note, SavedExport) if content else None
        return cls(course, path, content, last)

    @property
    def is_untouched(self) -> bool:
        return self.last is not None and self.last.content == digest(self.content)

    def write(self, data: bytes, note: SavedExport, like: Path | None = None) -> None:
        like = self.path if self.path.exists() else like
        write_atomically(self.path.resolve(), data, durable=True, like=like)
        with suppress(PermissionError):  # staff who may only read the course can still export
            open_records(self.course).save(_note_path(self.course, self.path), note, durable=False)

    def keep_a_copy(self) -> Path:
        names = (self.path.with_stem(f"{self.path.stem}-earlier-{n}") for n in itertools.count(1))
        spare = next(path for path in names if not path.exists())
        write_atomically(spare, self.content, durable=True, like=self.path)
        return spare


def save_plain_csv(course: Course, path: Path, text: str) -> Path | None:
    """Save an export over nothing but an earlier one. Give the copy kept of an edited one."""
    target, kept = _Target.at(course, path), None
    # Excel reads UTF-8 only after a byte-order mark.
    data = text.encode("utf-8" if text.isascii() else "utf-8-sig")
    is_plain_export = target.is_untouched and target.last and not target.last.sheet
    if target.content not in (b"", data) and not is_plain_export:
        headings = text.partition("\r\n")[0]
        if target.content.decode("utf-8-sig", "replace").splitlines()[:1] != [headings]:
            raise GraderError(
                f"{path} holds something other than an export, and was left as it is. To put the "
                f"scores in it, use --into {path}. Otherwise name a new file, or delete this one."
            )
        kept = target.keep_a_copy()
    target.write(data, SavedExport(digest(data)))
    return kept


class FilledCopy:
    """Keeps the filled copy of a sheet, which gathers the columns of one export after another."""

    def __init__(self, course: Course, sheet: Path, output: Path | None) -> None:
        self.path = output or sheet.with_stem(f"{sheet.stem}-filled")
        self._sheet, self._sheet_digest = sheet, digest(sheet_bytes(sheet))
        self._target = target = _Target.at(course, self.path)
        self._in_place = self.path.exists() and self.path.samefile(sheet)
        is_copy = target.last is not None and bool(target.last.sheet)
        if output and target.content and not (self._in_place or is_copy):
            raise GraderError(
                f"{output} is not a filled copy of a sheet, and was left as it is. "
                "Name a new file with -o, or delete this one."
            )
        self._is_edited = bool(target.content) and not (is_copy and target.is_untouched)
        self._is_of_this_sheet = target.last is not None and target.last.sheet == self._sheet_digest

    @property
    def start(self) -> EarlierExports:
        """What to fill in: the copy where it has edits by hand, and otherwise the sheet."""
        if not self._target.content:
            return EarlierExports()
        columns = self._target.last.columns if self._target.last else []
        if self._in_place:
            return EarlierExports(None, columns, in_place=True, grades_of=self._grades_of)
        if not self._target.last:
            with suppress(GraderError):  # whatever it is, a copy of it is kept
                columns = numbers_in(self.path, self._target.content)
        edited_copy = self._target.content if self._is_edited and self._is_of_this_sheet else None
        return EarlierExports(edited_copy, columns, grades_of=self._grades_of)

    def _grades_of(self, name: str) -> Iterator[Grade]:
        return open_class(self._target.course, name).grades()

    def save(self, filled: Filled) -> Path | None:
        """Write the copy. Give the path that keeps the earlier one, if edits could be lost."""
        target, kept = self._target, None
        if self._in_place:
            target.write(filled.data, SavedExport("", columns=filled.columns))
            return None
        if self._is_edited and not self._is_of_this_sheet and target.content != filled.data:
            kept = target.keep_a_copy()
        content = "" if self._is_edited and self._is_of_this_sheet else digest(filled.data)
        note = SavedExport(content, self._sheet_digest, filled.columns)
        target.write(filled.data, note, like=self._sheet)
        return kept


def _note_path(course: Course, path: Path) -> str:
    """Give the path of an export's note, which stays the same if the course is moved."""
    path = path.resolve()
    name = path.relative_to(course.root) if path.is_relative_to(course.root) else path
    return f"exports/{digest(bytes(name))[:32]}.json"
