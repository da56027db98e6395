"""The class list, from CSV, xlsx or a platform's grade sheet."""

import re
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.names import folded
from autograder.lms.sheets.sheet import Sheet, read_sheets
from autograder.model.grade import Person


def read_roster(path: Path) -> list[Person]:
    """Read the people in a class list, each of them once."""
    sheets = read_sheets(path)
    first, *others = [people for sheet in sheets if (people := _people(sheet))] or [[]]
    if not first:
        raise GraderError(f"{path} lists no students. Put one in each row below the headings.")
    if any({person.id for person in other} != {person.id for person in first} for other in others):
        tabs = ", ".join(sheet.table.title for sheet in sheets)
        raise GraderError(
            f"{path} lists different students on several tabs: {tabs}. Put the class on one tab "
            "and save that as a file of its own."
        )
    return first


def require_id(sheet: Sheet, row: int) -> Person:
    """Give the person in a row, and refuse one whose id is missing or spoilt."""
    person = sheet.people[row]
    if problem := _problem(person, sheet.table.rows[row]):
        raise GraderError(f"{sheet.where(row)}: {problem}")
    return person


def _people(sheet: Sheet) -> list[Person]:
    rows: dict[str, int] = {}
    people: dict[int, Person] = {}
    for row in sheet.people:
        person = require_id(sheet, row)
        first = rows.setdefault(folded(person.id), row)
        if people.setdefault(first, person).group != person.group:
            people[first] = replace(people[first], group="")  # in two, as lab sections may be
        if replace(people[first], group=person.group) != person:
            raise GraderError(
                f"{sheet.where(row)}: the id {person.id} is also in row {first + 1}, with other "
                "details. Correct one of them."
            )
    return list(people.values())


def _problem(person: Person, cells: list[str]) -> str | None:
    if not person.id:
        return f"{person.name} has no id. Fill it in, or delete the row."
    if re.search(r"[\udc80-\udcff]", "".join(cells)):
        return "its letters cannot be read. Save the file as CSV UTF-8 or as xlsx."
    if re.fullmatch(r"\d[.,]\d+[Ee]\+\d+", person.id):
        return (
            f"a spreadsheet has rounded the id to {person.id}. "
            "Export the list again, with the ids as text."
        )
    return None
