"""Finds an assignment's column in a grade sheet, and what it is out of."""

import math
import re
import unicodedata
from dataclasses import dataclass

from autograder.base.errors import GraderError
from autograder.base.names import folded, storable, words
from autograder.lms.sheets.delimited import Delimited
from autograder.lms.sheets.headings import ColumnRole, role_of
from autograder.lms.sheets.numbers import NUMBER, read_number
from autograder.lms.sheets.sheet import Sheet
from autograder.model.assignment import Assignment

# Canvas's id, Blackboard's points and id, Brightspace's kind, and a teacher's own "out of".
_AFTER_THE_TITLE = re.compile(
    r"(?i)(\[[^][]*\] ?\|\d+|points grade( <.*>)?|[(\[][^][()]*\d[^][()]*[)\]]|\(real\)"
    rf"|(/|out of) ?{NUMBER})$"
)
# What may stand around the title. `Logistic regression quiz` and `Trees 2` are other columns.
_BEFORE = r"(?:a|hw|homework|assignment|lab|ps|pset|problemset|project|week|programming|\d)*"
_AFTER = r"(?:assignment|homework|score|grade|\d*(?:marks?|points|pts))?"
_STATED_MAXIMUM = re.compile(
    r"(?i)(?:max ?points:|\[[^][:]*:(?=[^][]*\] ?\|\d)|\[[^][:]*(?:p(?:oin)?ts|marks|total):"
    rf"|out of|[(\[]max\w*\.?:?|(?<!\d)/) ?({NUMBER})"
    rf"|[(\[]({NUMBER}) ?(?:points?|pts?|marks?)\b"
)
_BARE_MAXIMUM = re.compile(r"[(\[](\d{1,3}(?:[.,]\d\d?)?)[)\]]$")
_NOT_POINTS = re.compile(r"(?i) (percentage|letter|text|complete/incomplete)\] ?\|\d+$")


@dataclass(frozen=True)
class Column:
    """One column of a sheet."""

    sheet: Sheet
    index: int

    @property
    def written(self) -> str:
        """Give the heading exactly as the sheet has it."""
        return self.sheet.headings[self.index]

    @property
    def heading(self) -> str:
        """Give the heading on one line, fit to show and to store."""
        return storable(" ".join(self.written.split()))

    @property
    def plain_heading(self) -> str:
        """Give the heading on one line, with ASCII in place of full-width digits and brackets."""
        return " ".join(unicodedata.normalize("NFKC", self.written[:500]).split())

    @property
    def title(self) -> list[str]:
        """Give the heading's words, without a platform's id or what the column is out of."""
        return words(_AFTER_THE_TITLE.sub("", self.plain_heading))

    def is_titled(self, title: str) -> bool:
        """Say whether it has this very title, which may itself end in brackets or a number."""
        wanted = words(title)
        moodles = ["assignment", *wanted]
        return bool(wanted) and (
            words(self.plain_heading) == wanted or self.title in (wanted, moodles)
        )

    def maximum(self) -> float | None:
        """Give what the column is out of, or None if the sheet does not say."""
        written = self._written_maximum()
        if self._in_other_units() or (written is None and self._may_end_in_canvas_id()):
            written = ""
        if written is None:
            return None
        value = read_number(written)
        if value and 0 < value < math.inf:
            return value
        stated = f" (it says `{written}`)" if written else ""
        raise GraderError(
            f"{self.sheet.path}: it is not clear what `{self.heading}` is out of{stated}. "
            "Say so with --out-of POINTS."
        )

    def decimal_mark(self) -> str:
        """Give the decimal point or comma that the sheet's own numbers have."""
        sheet, table = self.sheet, self.sheet.table
        if not isinstance(table, Delimited):
            return "."
        own = [self._written_maximum() or "", *(sheet.cell(row, self.index) for row in sheet.body)]
        for cells in (own, (cell for row in sheet.body for cell in table.rows[row])):
            for cell in cells:
                if found := re.fullmatch(r"\d+([.,])(\d\d?|\d{4,})", cell):
                    return found[1]
        return "," if table.separator == ";" else "."

    def _in_other_units(self) -> bool:
        on_a_scale = self.sheet.platform == "moodle" and self.sheet.column("scale") is not None
        return on_a_scale or bool(_NOT_POINTS.search(self.plain_heading))

    def _may_end_in_canvas_id(self) -> bool:
        return self.sheet.platform == "canvas" and bool(re.search(r"\(\d+\)$", self.plain_heading))

    def _written_maximum(self) -> str | None:
        sheet = self.sheet
        if sheet.moodle_maximum is not None:
            return next((sheet.cell(row, sheet.moodle_maximum) for row in sheet.people), None)
        if sheet.maximum_row is not None and sheet.cell(sheet.maximum_row, self.index):
            return sheet.cell(sheet.maximum_row, self.index)
        if found := _STATED_MAXIMUM.search(self.plain_heading):
            return found[1] or found[2]
        beside = sheet.column("max score", "max", "maximum", "out of")
        if beside is not None:
            values = {sheet.cell(row, beside) for row in sheet.people} - {""}
            return " or ".join(sorted(values)[:3]) or None
        found = _BARE_MAXIMUM.search(self.plain_heading)
        return found[1] if found and sheet.platform != "canvas" else None


def columns_of(sheets: list[Sheet]) -> list[Column]:
    """List every column of these sheets."""
    return [Column(sheet, index) for sheet in sheets for index in range(len(sheet.headings))]


def find_column(sheets: list[Sheet], assignment: Assignment, wanted: str | None) -> Column:
    """Find the one column that is headed `wanted`, or by default named after the assignment."""
    # A heading such as `Groups` may be an assignment's title.
    roles = (None, ColumnRole.GROUP)
    columns = [c for c in columns_of(sheets) if c.written and role_of(c.written) in roles]
    found = _named(columns, wanted) if wanted else _titled(columns, assignment)
    if len(found) == 1:
        return found[0]
    path, title = sheets[0].path, wanted or assignment.title
    if len(tabs := {column.sheet.table.title for column in found}) > 1:
        raise GraderError(
            f"{path} has `{title}` on several tabs: {', '.join(sorted(tabs))}. "
            "Save the one to fill as a file of its own."
        )
    if len({column.heading for column in found}) < len(found):
        raise GraderError(f"{path} has `{found[0].heading}` more than once. Rename the others.")
    problem = "several columns" if found else "no column"
    choices = ", ".join(f"`{column.heading}`" for column in (found or columns)[:40])
    fix = f"Choose with --column: {choices}" if choices else "Add one"
    raise GraderError(f"{path} has {problem} for `{title}`. {fix}.")


def _named(columns: list[Column], wanted: str) -> list[Column]:
    return [c for c in columns if folded(c.heading) == folded(wanted.strip())] or [
        column for column in columns if column.is_titled(wanted)
    ]


def _titled(columns: list[Column], assignment: Assignment) -> list[Column]:
    if worksheet := [column for column in columns if column.index == _moodle_grade(column.sheet)]:
        return worksheet
    either = (assignment.name, assignment.title)
    titles = "|".join("".join(words(title)) or "$^" for title in either)  # `$^` fits no title
    pattern = re.compile(f"{_BEFORE}(?:{titles}){_AFTER}")
    titled = [
        column
        for column in columns
        if column.is_titled(assignment.title) or pattern.fullmatch("".join(column.title))
    ]
    return titled or _only_score(columns)


def _only_score(columns: list[Column]) -> list[Column]:
    """Find a lone column such as `Score`. Beside other assignments, that would be the total."""
    others = [
        c for c in columns if not re.match(r"(?i)section|group|team|comment|note|max", c.heading)
    ]
    titles = [" ".join(column.title) for column in others]
    return others if titles in (["score"], ["grade"], ["mark"], ["points"]) else []


def _moodle_grade(sheet: Sheet) -> int | None:
    named = sheet.column("grade") if sheet.platform == "moodle" else None
    return sheet.moodle_maximum - 1 if sheet.moodle_maximum and named is None else named
