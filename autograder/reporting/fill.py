"""Fills the scores into the teacher's own grade sheet."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.assignment import Assignment
from autograder.errors import GraderError
from autograder.intake.entries import Unreadable
from autograder.intake.matching import Directory
from autograder.intake.names import words
from autograder.intake.sheets.columns import find_column
from autograder.intake.sheets.numbers import is_number, read_number
from autograder.intake.sheets.sheet import Sheet, read_sheets
from autograder.reporting.export import final_score, why_no_score
from autograder.standing import Person, Standing
from autograder.wording import number

# Other text is the teacher's word on the student, such as EX for excused, and stays.
_NO_SCORE_YET = re.compile(r"(?i)|-|nan|needs (grading|marking).*|in progress")


@dataclass
class Filled:
    """The new sheet. Each list has a person and a few words about them."""

    heading: str
    maximum: float
    data: bytes = b""
    scores: int = 0
    replaced: list[tuple[Person, str]] = field(default_factory=list)
    untouched: list[tuple[Person, str]] = field(default_factory=list)
    over_maximum: list[tuple[Person, str]] = field(default_factory=list)
    by_name: list[tuple[Person, str]] = field(default_factory=list)
    unmatched: list[tuple[Person, str]] = field(default_factory=list)


def fill_sheet(
    path: Path,
    assignment: Assignment,
    standings: Iterable[Standing],
    *,
    heading: str | None = None,
    out_of: float | None = None,
    match_names: bool = False,
) -> Filled:
    column = find_column(read_sheets(path), assignment, heading)
    sheet, mark = column.sheet, column.decimal_mark()
    if not sheet.people:
        raise GraderError(f"{path} lists no students. Download the sheet again, with the class.")
    filled = Filled(column.heading, out_of or column.maximum() or assignment.max_score)
    results = [_Result.of(standing) for standing in standings]
    owners, named = _owners(sheet, results, match_names)
    filled.by_name = [
        (owners[row].standing.person, f"is {row.id}") for row in owners if row in named
    ]
    formulas, values = sheet.table.formula_rows(column.index), {}
    for row, person in sheet.people.items():
        old = "a formula" if row in formulas else sheet.cell(row, column.index)
        result = owners.get(person)
        if not (is_number(old) or _NO_SCORE_YET.fullmatch(old)):
            filled.untouched.append((person, f"the sheet has {old}"))
        elif result is None or result.score is None:
            why = result.why_no_score if result else "no work matches this row"
            filled.untouched.append((person, f"{why} (the sheet has {old})" if old else why))
        else:
            new = number(result.score * filled.maximum / assignment.max_score)
            filled.scores += 1
            if read_number(old) != float(new):
                values[row] = new.replace(".", mark)
                if is_number(old):
                    filled.replaced.append((person, f"{old} is now {values[row]}"))
            if float(new) > filled.maximum:
                filled.over_maximum.append((person, new))
    placed = {result.standing.person for result in owners.values()}
    filled.unmatched = [
        (result.standing.person, result.why_no_score or f"scored {number(result.score, 4)}")
        for result in results
        if result.has_work and result.standing.person not in placed
    ]
    try:
        filled.data = sheet.table.filled(column.index, values)
    except Unreadable as why:
        raise GraderError(f"{path} cannot be filled in: {why}.") from None
    return filled


@dataclass(frozen=True)
class _Result:
    standing: Standing  # without its checks, which a large class could not keep in memory
    score: float | None
    why_no_score: str

    @classmethod
    def of(cls, standing: Standing) -> "_Result":
        return cls(replace(standing, judgement=None), final_score(standing), why_no_score(standing))

    @property
    def has_work(self) -> bool:
        return self.standing.origin is not None or self.score is not None


def _owners(
    sheet: Sheet, results: list[_Result], match_names: bool
) -> tuple[dict[Person, _Result], set[Person]]:
    """Whose each row is, and which went by name. A row that two students point to is nobody's."""
    rows = list(sheet.people.values())
    directory = Directory(rows)
    # Canvas's own id is in one column, and another column may hold the same number.
    canvas_ids = {row.id: row for row in rows if sheet.platform == "canvas"}
    namesakes = _namesakes(sheet, results)
    claims, named = defaultdict(list), set()
    for result in results:
        person, origin = result.standing.person, result.standing.origin
        if canvas_ids and origin and origin.platform == "canvas":
            row = canvas_ids.get(origin.student)
        else:
            row = _row_of(result.standing, directory, sheet)
        # The name is all that Brightspace's download and a grade sheet have in common.
        only_names = origin and origin.platform == "brightspace"
        if not row and (match_names or only_names) and (row := namesakes.get(person)):
            named.add(row)
        if row:
            claims[row].append(result)
    owners = {}
    for row, claimants in claims.items():
        with_work = [result for result in claimants if result.has_work]
        if len(with_work) <= 1:
            owners[row] = (with_work or claimants)[0]
    return owners, named


def _row_of(standing: Standing, directory: Directory, sheet: Sheet) -> Person | None:
    person, origin = standing.person, standing.origin
    direct = directory.find(origin) if origin else directory.find_id(person.id)
    # Another assignment's Moodle worksheet has the same people under other numbers.
    if direct or (origin and origin.platform == sheet.platform == "moodle"):
        return direct
    through_roster = {directory.find_id(known) for known in (person.email, *person.other_ids)}
    through_roster.discard(None)
    return through_roster.pop() if len(through_roster) == 1 else None


def _namesakes(sheet: Sheet, results: list[_Result]) -> dict[Person, Person]:
    """Student and row, for each full name that one student and one row have."""
    students, rows = defaultdict(list), defaultdict(set)
    for person in (result.standing.person for result in results if result.has_work):
        students[tuple(sorted(words(person.name)))].append(person)
    for person in sheet.people.values():
        rows[tuple(sorted(words(person.name)))].add(person)
    return {
        people[0]: rows[name].pop()
        for name, people in students.items()
        if name and len(people) == len(rows[name]) == 1
    }
