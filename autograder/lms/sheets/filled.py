"""What goes into a grade sheet, what is noted of it, and how its cells are written."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from autograder.base.errors import GraderError
from autograder.base.wording import number
from autograder.intake.entries import Unreadable
from autograder.lms.sheets.columns import Column
from autograder.lms.sheets.numbers import read_number
from autograder.lms.sheets.owners import StudentScore
from autograder.lms.sheets.sheet import Sheet
from autograder.model.assignment import Assignment
from autograder.model.grade import Grade, Person

# Other text is the teacher's word on the student, such as EX for excused, and stays.
NO_SCORE_YET = re.compile(r"(?i)|-|nan|needs (grading|marking).*|in progress")


@dataclass(frozen=True)
class FilledCell:
    """A score that was written, and what the sheet had there."""

    before: str
    after: str


@dataclass(frozen=True)
class FilledColumn:
    """The scores that one export left in a sheet."""

    tab: str
    heading: str
    cells: dict[str, FilledCell]  # by the row's id
    assignment: str = ""  # empty where it is not known whose scores these are
    out_of: float | None = None  # the options that the export was given
    match_names: bool = False


@dataclass(frozen=True)
class EarlierExports:
    """What earlier exports left in the file that is about to be written."""

    edited_copy: bytes | None = None  # read in place of the sheet; it has the earlier columns
    earlier: list[FilledColumn] = field(default_factory=list)
    in_place: bool = False  # the sheet itself is written, so it has the earlier columns too
    grades_of: Callable[[str], Iterable[Grade]] = lambda name: ()  # an assignment's grades today


@dataclass(frozen=True)
class ColumnScores:
    """One assignment's scores, and the options that say where they go."""

    assignment: Assignment
    results: list[StudentScore]
    heading: str | None = None
    out_of: float | None = None
    match_names: bool = False

    def maximum_in(self, column: Column) -> float:
        """Give what the scores are out of in this column."""
        return self.out_of or column.maximum() or self.assignment.max_score


@dataclass
class Filled:
    """The new sheet, and what staff are told of it. Each pair is a person and a few words."""

    heading: str
    maximum: float
    data: bytes = b""
    scores: int = 0
    zeros: int = 0  # for missing work
    excused: int = 0  # whom the sheet now shows as excused
    excusal_advice: str = ""  # where the sheet cannot say it
    to_excuse: list[tuple[Person, str]] = field(default_factory=list)
    carried_over: list[str] = field(default_factory=list)  # the earlier columns' headings
    columns: list[FilledColumn] = field(default_factory=list)  # the earlier ones, then this one
    replaced: list[tuple[Person, str]] = field(default_factory=list)
    untouched: list[tuple[Person, str]] = field(default_factory=list)
    outdated: list[tuple[Person, str]] = field(default_factory=list)  # held, yet with a number
    over_maximum: list[tuple[Person, str]] = field(default_factory=list)
    by_name: list[tuple[Person, str]] = field(default_factory=list)
    unmatched: list[tuple[Person, str]] = field(default_factory=list)
    stale: list[tuple[Person, str]] = field(default_factory=list)  # in the earlier columns
    unchecked: list[str] = field(default_factory=list)  # headings of columns with no known grades


def scaled(score: float, grade: Grade, maximum: float) -> str:
    """Write a score as it is out of the column's maximum."""
    most = grade.assignment.max_score
    return number(score * maximum / most if most else score)


def is_record_of(earlier: FilledColumn, column: Column) -> bool:
    """Say whether an earlier export filled this column."""
    return earlier.tab == column.sheet.table.title and earlier.heading == column.heading


def is_same(one: str, other: str) -> bool:
    """Say whether two cells hold the same text or the same number."""
    value = read_number(one)
    return one == other or (value is not None and value == read_number(other))


def with_values(sheet: Sheet, column: int, values: dict[int, str]) -> bytes:
    """Give the file with `values`, which are by row, written into one column."""
    try:
        return sheet.table.filled(column, values)
    except Unreadable as why:
        raise GraderError(f"{sheet.path} cannot be filled in: {why}.") from None
