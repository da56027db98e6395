"""Carries on an assignment that was imported inside the nbgrader course that already has it."""

from autograder.base.wording import counted, joined
from autograder.course.directory import Course
from autograder.nbgrader.exchange.submitted import read_submitted
from autograder.nbgrader.gradebook.adoption import dates_to_carry_over
from autograder.nbgrader.gradebook.database import reading
from autograder.staff.collecting import collect


def carry_on(course: Course, name: str) -> list[str]:
    """Collect the work in `submitted/`, to which its marks belong. Say what staff should know."""
    assignment, notes = course.assignment(name), []
    if not assignment.is_in_notebooks or course.settings.seed == "":
        return []
    if any(course.root.glob(f"submitted/*/{name}")):
        count = counted(collect(course, name, read_submitted(course, assignment)).new, "submission")
        notes.append(
            f"Collected {count} from submitted/. Marks in gradebook.db are kept, and count once "
            f"you run `grader grade {name}`."
        )
    with reading(course) as database:
        dates = dates_to_carry_over(database, name) if database else []
    if dates:
        notes.append(
            f"nbgrader has {joined(dates)} for {name}. Lateness counts here only once you set "
            "`due` and the late policy in course.toml, and give extensions with `grader extend`."
        )
    return notes


def unused_edits(course: Course, name: str) -> list[str]:
    """Name each notebook that has been edited in `source/`, though its copy is the one in use."""
    assignment, private = course.assignment(name), course.files(name).private
    pairs = [
        (course.root / "source" / name / path, private / path) for path in assignment.handed_in
    ]
    return [
        f"{source} has changed, but gradekit uses {copy}. Copy it there to use the changes."
        for source, copy in pairs
        if assignment.is_in_notebooks and source.is_file()
        if source.stat().st_mtime > copy.stat().st_mtime
        and source.read_bytes() != copy.read_bytes()
    ]
