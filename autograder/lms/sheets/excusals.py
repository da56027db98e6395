"""How each platform's grade sheet says that a student is excused."""

from dataclasses import dataclass

from autograder.lms.sheets.columns import Column

EXCUSED = "EX"


@dataclass(frozen=True)
class ExcusalForm:
    """What to write for an excused student, or else what staff must do on the platform."""

    cell: str = ""
    advice: str = ""


# Their imports take only numbers, so a word would spoil the upload and a 0 would count.
_ON_THE_PLATFORM = {
    "moodle": "in Moodle's gradebook, open Single view and tick Exclude",
    "blackboard": "in Blackboard, choose Exempt Grade (in Ultra, under Add or edit exemptions)",
    "brightspace": "in Brightspace, open Enter Grades, select the student and choose Exempt",
}


def excusal_form(column: Column) -> ExcusalForm:
    """Say how to excuse a student in this column. Canvas and a teacher's own sheet take `EX`."""
    sheet, heading = column.sheet, column.plain_heading.lower()
    platform = sheet.platform
    if sheet.column("end of line indicator") is not None or "points grade" in heading:
        platform = "brightspace"
    elif sheet.column("last downloaded from this course") is not None or "(real)" in heading:
        platform = "moodle"  # the export of its gradebook
    advice = _ON_THE_PLATFORM.get(platform)
    return ExcusalForm(advice=advice) if advice else ExcusalForm(EXCUSED)
