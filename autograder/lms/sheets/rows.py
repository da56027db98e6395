"""Reads what a sheet says of each student's work on one assignment."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.base.dates import read_deadline, read_time
from autograder.base.errors import GraderError
from autograder.base.names import words
from autograder.base.wording import number
from autograder.lms.roster import require_id
from autograder.lms.sheets import moodle_worksheet
from autograder.lms.sheets.columns import Column, columns_of
from autograder.lms.sheets.headings import role_of
from autograder.lms.sheets.numbers import read_number
from autograder.lms.sheets.sheet import Sheet, read_sheets
from autograder.model.assignment import Assignment
from autograder.model.grade import Person

# Matched against a heading's letters and digits alone.
_HEADINGS = {
    "submitted_at": (
        "(date|time)?(submitted|handedin)(at|on)?|submission(time|date)|time(stamp)?|date"
        "|lastmodifiedsubmission"
    ),
    "status": "status",
    "days_late": "days?late|latedays?",
    "extension": "extension(days|until)?|extendeduntil",
    "item": "exercise|question|item",
    "score": "score|marks?|points|grade|total",
    "extra_credit": "extra(credit)?|bonus",
    "attempt": "attempt",
    "excused": "excused?|exempt(ed)?",
    "deduct": "deduct(ion|ed)?",
    "comment": "comments?|feedback",
    "reason": "reason|why",
}
_HIGHEST_COUNT = 3650
_YES = ("yes", "y", "true", "1", "x", "ex", "excused", "exempt")
_NO = ("no", "n", "false", "0")


@dataclass(frozen=True)
class SheetRow:
    """One row's facts about a student's work. An empty cell leaves the field's default."""

    person: Person  # with their group, and on a worksheet `participant-N` among their ids
    where: str  # the file and the row, for an error
    submitted_at: datetime | None = None
    draft: bool = False
    days_late: int | None = None
    extension_days: int | None = None
    extension_until: datetime | None = None
    marks: dict[str, float] = field(default_factory=dict)  # by exercise or question
    total: float | None = None
    item: str = ""  # the exercise or question that the row is about, if it names one
    extra_credit: float | None = None  # for `item`
    attempt: int | None = None
    excused: bool | None = None
    deduct: float | None = None
    comment: str = ""  # on `item`, or else on the deduction or the whole work
    reason: str = ""

    @property
    def is_empty(self) -> bool:
        """Whether the row names a student and says nothing of their work."""
        return self == SheetRow(self.person, self.where)


@dataclass(frozen=True)
class SheetRows:
    """The rows of a sheet for one assignment. A student may have several."""

    rows: list[SheetRow]
    is_worksheet: bool  # Moodle's
    has_groups: bool
    unread: list[str]  # the headings that mean nothing here


def read_rows(path: Path, assignment: Assignment, zone: ZoneInfo) -> SheetRows:
    """Read Moodle's grading worksheet or a sheet that staff made, with its times in `zone`."""
    sheets = [sheet for sheet in read_sheets(path) if sheet.people]
    if not sheets:
        raise GraderError(f"{path} lists no students. Put one in each row below the headings.")
    if len(sheets) > 1:
        tabs = ", ".join(sheet.table.title for sheet in sheets)
        raise GraderError(
            f"{path} lists students on several tabs: {tabs}. Save the one to read as a file of "
            "its own."
        )
    sheet = sheets[0]
    if sheet.platform == "moodle":
        return _worksheet_rows(sheet, zone)
    reader = _StaffSheet(sheet, assignment, zone)
    rows = [reader.row(row) for row in sheet.people]
    return SheetRows(rows, is_worksheet=False, has_groups=sheet.has_groups, unread=reader.unread)


def read_worksheet(path: Path, zone: ZoneInfo) -> SheetRows | None:
    """Read a file if it is Moodle's grading worksheet, and give None for any other sheet."""
    worksheets = [sheet for sheet in read_sheets(path) if sheet.platform == "moodle"]
    return _worksheet_rows(worksheets[0], zone) if worksheets else None


def _worksheet_rows(sheet: Sheet, zone: ZoneInfo) -> SheetRows:
    """Read Moodle's own facts. Its grades are left out, since they may be our last export."""
    column, rows = moodle_worksheet.time_column(sheet), []
    for row in sheet.people:
        where, status = sheet.where(row), moodle_worksheet.status_of(sheet, row)
        time = "" if column is None else sheet.cell(row, column)
        rows.append(
            SheetRow(
                require_id(sheet, row),
                where,
                submitted_at=moodle_worksheet.moodle_time(time, zone, where)
                if words(time)
                else None,
                draft=moodle_worksheet.is_draft(status),
                extension_until=moodle_worksheet.extended_until(status, zone, where),
            )
        )
    return SheetRows(rows, is_worksheet=True, has_groups=sheet.has_groups, unread=[])


class _StaffSheet:
    """Reads a sheet that staff made.

    It has a column for each exercise, or `exercise` and `score` with a row for each mark.
    """

    def __init__(self, sheet: Sheet, assignment: Assignment, zone: ZoneInfo) -> None:
        self._sheet, self._zone = sheet, zone
        self._points = {name: item.points for name, item in assignment.items.items()}
        self._max_score = assignment.max_score
        self._items = {_key(item.title): item.name for item in assignment.exercises.values()}
        self._items |= {_key(name): name for name in self._points}
        self._facts: dict[str, Column] = {}
        self._marks: dict[str, Column] = {}
        self.unread: list[str] = []
        for column in columns_of([sheet]):
            if column.written and not role_of(column.written):
                self._take_column(column)

    def _take_column(self, column: Column) -> None:
        title = "".join(column.title)
        item = self._items.get(_key(column.heading)) or self._items.get(title)
        item = item or self._items.get(re.sub("(points|score|marks?)$", "", title))
        fact = next((f for f, names in _HEADINGS.items() if re.fullmatch(names, title)), None)
        meaning = item or fact
        if meaning is None:
            self.unread.append(column.heading)
            return
        first = (self._marks if item else self._facts).setdefault(meaning, column)
        if first is not column:
            raise GraderError(
                f"{self._sheet.path}: `{first.heading}` and `{column.heading}` mean the same. "
                "Remove or rename one of them."
            )
        if item:
            self._require_out_of(column, self._points[item])

    def _require_out_of(self, column: Column, points: float) -> None:
        stated = column.maximum()
        if stated not in (None, points):
            raise GraderError(
                f"{self._sheet.path}: `{column.heading}` is out of {number(stated)}, but it is "
                f"worth {number(points)} here. Give its marks out of {number(points)}."
            )

    def row(self, row: int) -> SheetRow:
        person, where = require_id(self._sheet, row), self._sheet.where(row)
        time, extension = self._text(row, "submitted_at"), self._text(row, "extension")
        is_days = re.fullmatch(r"(?i)[-+]?[\d.,]{1,5}( ?days?)?", extension)
        item, score = self._item(row), self._number(row, self._facts.get("score"))
        found = {name: self._number(row, column) for name, column in self._marks.items()}
        if item:
            found[item] = score
        elif score is not None:
            self._require_out_of(self._facts["score"], self._max_score)
        until = read_deadline(extension, self._zone, where) if extension and not is_days else None
        return SheetRow(
            person,
            where,
            submitted_at=read_time(time, self._zone, where) if time else None,
            draft=moodle_worksheet.is_draft([self._text(row, "status")]),
            days_late=self._count(row, "days_late"),
            extension_days=self._count(row, "extension") if is_days else None,
            extension_until=until,
            marks={name: points for name, points in found.items() if points is not None},
            total=None if item else score,
            item=item,
            extra_credit=self._number(row, self._facts.get("extra_credit")),
            attempt=self._count(row, "attempt"),
            excused=self._yes_or_no(row, "excused"),
            deduct=self._number(row, self._facts.get("deduct")),
            comment=self._text(row, "comment"),
            reason=self._text(row, "reason"),
        )

    def _text(self, row: int, fact: str) -> str:
        return self._cell(row, self._facts.get(fact))

    def _cell(self, row: int, column: Column | None) -> str:
        cell = self._sheet.cell(row, column.index) if column else ""
        return "" if cell in ("-", "–", "—") else cell

    def _item(self, row: int) -> str:
        text = self._text(row, "item")
        if text and _key(text) not in self._items:
            raise GraderError(
                f"{self._sheet.where(row)}: there is no exercise or question `{text}`. "
                f"Use one of: {', '.join(self._points)}."
            )
        return self._items[_key(text)] if text else ""

    def _number(self, row: int, column: Column | None) -> float | None:
        cell = self._cell(row, column)
        value = read_number(cell, below_1000=self._max_score < 1000)
        if column and cell and (value is None or math.isinf(value)):
            raise self._refusal(row, column, "a plain number, such as 7 or 2.5")
        return value

    def _count(self, row: int, fact: str) -> int | None:
        cell = self._text(row, fact)
        if not cell:
            return None
        count = read_number(re.sub(r"(?i) ?days?$", "", cell))
        if count is None or not 0 <= count <= _HIGHEST_COUNT or not count.is_integer():
            raise self._refusal(row, self._facts[fact], "a whole number, such as 2")
        return int(count)

    def _yes_or_no(self, row: int, fact: str) -> bool | None:
        cell = self._text(row, fact).lower()
        if cell and cell not in _YES + _NO:
            raise self._refusal(row, self._facts[fact], "yes or no")
        return cell in _YES if cell else None

    def _refusal(self, row: int, column: Column, wanted: str) -> GraderError:
        return GraderError(
            f"{self._sheet.where(row)}: `{column.heading}` is "
            f"`{self._sheet.cell(row, column.index)}`. Write {wanted}, or leave it empty."
        )


def _key(text: str) -> str:
    return "".join(words(text))
