"""Works out which student each row of a grade sheet is."""

from collections import defaultdict
from dataclasses import dataclass, replace

from autograder.base.names import words
from autograder.lms.export import final_score, why_no_score
from autograder.lms.sheets.sheet import Sheet
from autograder.model.grade import Grade, Person, Status
from autograder.records.matching import PeopleIndex


@dataclass(frozen=True)
class StudentScore:
    """What a sheet needs of one student's grade."""

    grade: Grade  # without its checks, which a large class could not keep in memory
    score: float | None
    why_no_score: str
    counts_as_zero: bool = False  # it is missing, and the term's total takes that as 0

    @classmethod
    def of(cls, grade: Grade, *, counts_as_zero: bool = False) -> "StudentScore":
        """Take the final score from a grade, and drop its judgement."""
        light = replace(grade, judgement=None)
        return cls(light, final_score(grade), why_no_score(grade), counts_as_zero)

    @property
    def is_excused(self) -> bool:
        """Say whether the assignment does not count for the student."""
        return self.grade.status is Status.EXCUSED

    @property
    def has_work(self) -> bool:
        """Say whether the student handed something in or was given a score."""
        return self.grade.origin is not None or self.score is not None


@dataclass(frozen=True)
class RowOwners:
    """The student that each row of a sheet belongs to."""

    by_row: dict[Person, StudentScore]
    by_name: set[Person]  # the rows that no id matched


def find_owners(sheet: Sheet, results: list[StudentScore], match_names: bool) -> RowOwners:
    """Find whose each row is. A row that two students point to is nobody's."""
    rows = list(sheet.people.values())
    directory = PeopleIndex(rows)
    # Canvas's own id is in one column, and another column may hold the same number.
    canvas_ids = {row.id: row for row in rows if sheet.platform == "canvas"}
    namesakes = _namesakes(sheet, results)
    claims, named = defaultdict(list), set()
    for result in results:
        person, origin = result.grade.person, result.grade.origin
        is_a_partners = origin and result.grade.group and origin.student != person.id
        if is_a_partners or (origin and origin.platform == "moodle" and result.grade.group):
            row = _row_by_own_ids(person, directory)
        elif canvas_ids and origin and origin.platform == "canvas":
            row = canvas_ids.get(origin.student)
        else:
            row = _row_of(result.grade, directory, sheet)
        # The name is all that Brightspace's download and a grade sheet have in common.
        only_names = origin and origin.platform == "brightspace"
        if not row and (match_names or only_names) and person in namesakes:
            row = namesakes[person]
            named.add(row)
        if row:
            claims[row].append(result)
    owners = {}
    for row, claimants in claims.items():
        with_work = [result for result in claimants if result.has_work]
        if len(with_work) <= 1:
            owners[row] = (with_work or claimants)[0]
    return RowOwners(owners, named)


def _row_of(grade: Grade, directory: PeopleIndex, sheet: Sheet) -> Person | None:
    person, origin = grade.person, grade.origin
    direct = directory.find(origin) if origin else directory.find_id(person.id)
    # Another assignment's Moodle worksheet has the same people under other numbers.
    if direct or (origin and origin.platform == sheet.platform == "moodle"):
        return direct
    through_roster = {directory.find_id(known) for known in (person.email, *person.other_ids)}
    through_roster.discard(None)
    return through_roster.pop() if len(through_roster) == 1 else None


def _row_by_own_ids(person: Person, directory: PeopleIndex) -> Person | None:
    """Find the row of a member of a group, whose work came under an id that is not theirs."""
    rows = {directory.find_id(known) for known in (person.id, *person.other_ids)} - {None}
    return directory.find_id(person.email) or (rows.pop() if len(rows) == 1 else None)


def _namesakes(sheet: Sheet, results: list[StudentScore]) -> dict[Person, Person]:
    """Map student to row, for each full name that just one student and one row have."""
    students, rows = defaultdict(list), defaultdict(set)
    for person in (result.grade.person for result in results if result.has_work):
        students[tuple(sorted(words(person.name)))].append(person)
    for person in sheet.people.values():
        rows[tuple(sorted(words(person.name)))].add(person)
    return {
        people[0]: rows[name].pop()
        for name, people in students.items()
        if name and len(people) == len(rows[name]) == 1
    }
