"""A table of people: its headings, and who each row is."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.base.errors import GraderError
from autograder.base.names import storable, words
from autograder.intake import limits
from autograder.intake.entries import Unreadable
from autograder.lms.downloads.platforms import participant_id
from autograder.lms.sheets.delimited import Delimited, read_delimited
from autograder.lms.sheets.headings import (
    ID_ROLES,
    ColumnRole,
    find_headings,
    moodle_maximum_column,
    participant_number,
    role_of,
)
from autograder.lms.sheets.numbers import is_number
from autograder.model.grade import Person

if TYPE_CHECKING:
    from autograder.lms.sheets.workbook import Tab

_MAXIMUM_ROW = re.compile(r"points possible|max(imum)?( (points|score|marks?|grade))?|out of")
_NOBODY = re.compile(
    r"(grand |sub|class )?(totals?|average)|points possible|student test|test student"
)
# Moodle's name for those who are in no group. In a sheet that staff made, it is a group's name.
_DEFAULT_GROUP = re.compile(
    "(?i)default (group|team)|standardgruppe|groupe par défaut|grupo (por defecto|padrão)"
    "|기본 (그룹|모둠)"
)
_NO_GROUP = re.compile("(?i)none|no (group|team)|solo|individual|alone|unassigned|tb[ad]|nan?|null")
_MAYBE_A_NAME = ("mean", "median", "sum", "count")
_NO_VALUE: tuple[list[str], ...] = ([], ["n", "a"])  # the words of an empty cell, `-` and `#N/A`


@dataclass(frozen=True)
class Sheet:
    """One table of people in a file. Its rows and columns count from 0."""

    path: Path
    table: "Delimited | Tab"
    heading_row: int

    @property
    def headings(self) -> list[str]:
        """Give the cells of the heading row."""
        return self.table.rows[self.heading_row]

    @property
    def body(self) -> range:
        """Give the indices of the rows below the headings."""
        return range(self.heading_row + 1, len(self.table.rows))

    def cell(self, row: int, column: int) -> str:
        """Give a cell's text, which is empty past the end of its row."""
        cells = self.table.rows[row]
        return cells[column] if column < len(cells) else ""

    def column(self, *names: str) -> int | None:
        """Find the first column with one of these lower-case headings."""
        headings = (" ".join(words(heading)) for heading in self.headings)
        return next((index for index, heading in enumerate(headings) if heading in names), None)

    @cached_property
    def moodle_maximum(self) -> int | None:
        """Find the column of maximum grades, if this is Moodle's grading worksheet."""
        if self.column("identifier") is not None and self.column("maximum grade") is not None:
            return self.column("maximum grade")
        return moodle_maximum_column(self.table.rows[self.body.start :])

    @cached_property
    def platform(self) -> str:
        """Name the platform that made the sheet, or give "" if none is recognised."""
        identifier = self.column("identifier")
        identifiers = (self.cell(row, identifier) for row in self.body if identifier is not None)
        has_participants = any(cell.lower().startswith("participant") for cell in identifiers)
        if self.moodle_maximum or has_participants:
            return "moodle"
        starts_with_names = self.headings[:3] == ["LastName", "FirstName", "ID"]
        if starts_with_names or None not in (self.column("student"), self.column("id")):
            return "canvas"
        if self.column("last access") is not None or any(map(_is_blackboards, self.headings)):
            return "blackboard"
        return ""

    @cached_property
    def people(self) -> dict[int, Person]:
        """Give the people by row. One who has a name and no id gets an empty id."""
        rows = (row for row in self.body if row != self.maximum_row and not self._is_remark(row))
        people = ((row, self._person(row)) for row in rows)
        return {row: person for row, person in people if person.id or person.name}

    @cached_property
    def maximum_row(self) -> int | None:
        """Find the row that says what each column is out of, like Canvas's `Points Possible`."""
        for row, cells in enumerate(self.table.rows):
            if row == self.heading_row or not any(map(is_number, cells)):
                continue
            # On Canvas it is known in any language: it is above the students, and has no id.
            on_top = self.platform == "canvas" and row - self.heading_row in (1, 2)
            unnamed = row < self.heading_row or len(self._values(row, *ColumnRole)) < 2
            is_labelled = unnamed and _MAXIMUM_ROW.fullmatch(self._label(row))
            if is_labelled or (on_top and not self._values(row, *ID_ROLES)):
                return row
        return None

    @property
    def has_groups(self) -> bool:
        """Say whether the sheet has a column of groups."""
        return bool(self._columns[ColumnRole.GROUP])

    def where(self, row: int) -> str:
        """Name the file and a row, for an error."""
        return f"{self.path}, row {row + 1}"

    @cached_property
    def _columns(self) -> dict[ColumnRole, list[int]]:
        columns: dict[ColumnRole, list[int]] = {role: [] for role in ColumnRole}
        for index, heading in enumerate(self.headings):
            if role := role_of(heading):
                columns[role].append(index)
        named = columns[ColumnRole.NAME] or columns[ColumnRole.LAST_NAME]
        if named or not any(columns[role] for role in ID_ROLES[:-1]):
            columns[ColumnRole.STUDENT_ID] += columns[ColumnRole.STUDENT]
        else:
            columns[ColumnRole.NAME] += columns[ColumnRole.STUDENT]
        if self.platform == "moodle":
            columns[ColumnRole.ID] = [self.column("identifier") or 0]
            columns[ColumnRole.EMAIL] = columns[ColumnRole.EMAIL] or self._columns_of_addresses()
        return columns

    def _columns_of_addresses(self) -> list[int]:
        first = next(filter(any, self.table.rows[self.body.start :]), [])
        return [i for i, cell in enumerate(first) if re.fullmatch(r"[^@\s]+@[^@\s]+", cell)][:1]

    def _values(self, row: int, *roles: ColumnRole) -> list[str]:
        cells = (self.cell(row, column) for role in roles for column in self._columns[role])
        return [storable(" ".join(c.split())) for c in cells if words(c) not in _NO_VALUE]

    def _person(self, row: int) -> Person:
        roles = (ColumnRole.USERNAME, *ID_ROLES) if self.platform == "blackboard" else ID_ROLES
        ids = [known for known in map(_bare_id, self._values(row, *roles)) if known]
        number = participant_number(ids[0]) if self.platform == "moodle" and ids else None
        if number:
            ids = [*ids[1:], participant_id(number)]  # last, as it lasts for one assignment
        email = next(iter(self._values(row, ColumnRole.EMAIL)), "")
        parts = self._values(row, ColumnRole.FIRST_NAME, ColumnRole.LAST_NAME)
        whole = self._values(row, ColumnRole.NAME)[:1]
        # Beside `Vorname` or `Surname`, `Name` is the other half.
        if len(parts) == 1 and whole and parts[0] not in whole[0]:
            whole = parts + whole if self._columns[ColumnRole.FIRST_NAME] else whole + parts
        name = " ".join(whole or parts)
        own, *others = dict.fromkeys(ids or [""])
        group = next(iter(self._values(row, ColumnRole.GROUP)), "")
        is_default = self.platform == "moodle" and _DEFAULT_GROUP.fullmatch(group)
        group = "" if is_default or _NO_GROUP.fullmatch(group) else group
        return Person(own, name, email, tuple(other for other in others if other != email), group)

    def _label(self, row: int) -> str:
        return " ".join(words(next(filter(None, self.table.rows[row]), "")))

    def _is_remark(self, row: int) -> bool:
        """Say whether a row is a total, a footnote, repeated headings or Canvas's test student."""
        cells, label = self.table.rows[row], self._label(row)
        filled = list(filter(None, cells))
        is_test_student = self.platform == "canvas" and cells[:2] == ["Student", "Test"]
        if cells == self.headings or is_test_student or _NOBODY.fullmatch(label):
            return True
        if label in _MAYBE_A_NAME and len(self._values(row, *ColumnRole)) < 2:
            return True
        alone = len(filled) == 1 and cells[0] == filled[0] and len(self.headings) > 1
        return alone and bool(re.search(r"[:#*]|\d.* | .*\d|( .*){4}", filled[0].lstrip("#")))


def read_sheets(path: Path, data: bytes | None = None) -> list[Sheet]:
    """Read the tables of people in a file, or in `data` in its place. Each tab may hold one."""
    try:
        tables = _read_tables(sheet_bytes(path) if data is None else data)
    except Unreadable as why:
        raise GraderError(f"{path} cannot be read: {why}.") from None
    found = [(table, *find_headings(table.rows)) for table in tables]
    if sheets := [Sheet(path, table, row) for table, strength, row in found if strength]:
        return sheets
    raise GraderError(
        f"{path} has no column of student ids. "
        "Give that column the heading `id`, `student id`, `username` or `email`."
    )


def sheet_bytes(path: Path) -> bytes:
    """Read a file that is small enough to be a sheet."""
    if not path.is_file():
        raise GraderError(f"{path} cannot be read: there is no such file. Check the path.")
    if path.stat().st_size > limits.SHEET_BYTES:
        size = limits.megabytes(limits.SHEET_BYTES)
        raise GraderError(f"{path} cannot be read: it is larger than {size}. Save a part of it.")
    return path.read_bytes()


def _read_tables(data: bytes) -> "list[Delimited] | list[Tab]":
    if not data.startswith(b"PK\x03\x04"):
        return [read_delimited(data)]
    from autograder.lms.sheets.workbook import read_workbook  # openpyxl is slow to import

    return read_workbook(data)


def _is_blackboards(heading: str) -> bool:
    return bool(re.search(r"\] ?\|\d+$", heading))


def _bare_id(cell: str) -> str:
    """Strip what programs and people put round an id.

    Brightspace writes `#007`, pandas `7.0`; people write `'007` or `="007"` to keep zeros.
    """
    found = re.fullmatch(r"""[#'](.*)|="(.*)"|(\d+)\.0""", cell)
    return found[found.lastindex or 0] if found else cell
