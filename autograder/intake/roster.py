"""The class list, from CSV, xlsx or a platform's grade sheet."""

import re
from pathlib import Path

from autograder.errors import GraderError
from autograder.intake.names import folded
from autograder.intake.sheets.sheet import Sheet, read_sheets
from autograder.standing import Person


def read_roster(path: Path) -> list[Person]:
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


def _people(sheet: Sheet) -> list[Person]:
    rows: dict[str, int] = {}
    for row, person in sheet.people.items():
        if problem := _problem(person, sheet.table.rows[row]):
            raise GraderError(f"{sheet.where(row)}: {problem}")
        first = rows.setdefault(folded(person.id), row)
        if sheet.people[first] != person:
            raise GraderError(
                f"{sheet.where(row)}: the id {person.id} is also in row {first + 1}, with other "
                "details. Correct one of them."
            )
    return [sheet.people[row] for row in rows.values()]


def _problem(person: Person, cells: list[str]) -> str | None:
    if not person.id:
        return f"{person.name} has no id. Fill it in, or delete the row."
    if re.search(r"[\udc80-\udcff]", "".join(cells)):
        return "this is not UTF-8 text. Save the file as CSV UTF-8 or as xlsx."
    if re.fullmatch(r"\d[.,]\d+[Ee]\+\d+", person.id):
        return (
            f"a spreadsheet has rounded the id to {person.id}. "
            "Export the list again, with the ids as text."
        )
    return None
