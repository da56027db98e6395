"""Puts an assignment, or its feedback, where students' nbgrader commands fetch it."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.directory import Course
from autograder.nbgrader.exchange.settings import exchange_step
from autograder.nbgrader.opening import open_class
from autograder.records.class_records import ClassRecords
from autograder.records.record import Record

SECRET = "submission_secret.txt"


@dataclass
class Returned:
    """How many feedback pages went into the exchange, and who was left out."""

    released: int = 0
    left_out: list[str] = field(default_factory=list)  # sentences


def release_assignment(course: Course, name: str) -> str:
    """Copy `release/NAME` to the exchange, over any earlier copy. Give the course's id there."""
    from nbgrader.exchange.default import ExchangeReleaseAssignment

    step = exchange_step(ExchangeReleaseAssignment, course, name)
    step.force = True
    _run_step(step.start)
    return str(step.coursedir.course_id)


def release_feedback(course: Course, name: str) -> Returned:
    """Hand back the pages as they are on disk."""
    from nbgrader.exchange.default import ExchangeReleaseFeedback

    step = exchange_step(ExchangeReleaseFeedback, course, name)
    class_records = open_class(course, name)
    return hand_back(class_records, list(class_records.people), step)


def hand_back(class_records: ClassRecords, students: list[str], step: Any) -> Returned:
    """Put these students' pages in the exchange of `step`, nbgrader's `ExchangeReleaseFeedback`."""
    name, returned = class_records.assignment.name, Returned()
    exchange = Path(step.root, step.coursedir.course_id)
    if not exchange.is_dir():
        raise GraderError(
            f"There is no exchange at {exchange}. Set c.Exchange.root in nbgrader_config.py, "
            f"or hand back a zip: `grader feedback {name} --zip`."
        )
    _run_step(step.init_dest)
    for record in map(class_records.record, students):
        if not record.counted:
            continue
        student = record.person.id
        page = class_records.course.feedback_page(name, student)
        if record.awaits_grading(record.counted):
            returned.left_out.append(f"{student}'s work is not graded yet.")
        elif address := _address(record):
            path = Path(step.dest_path, f"{address}.html")
            write_atomically(path, page.read_bytes())
            path.chmod(0o644)  # whatever the umask. The folder cannot be listed
            returned.released += 1
        else:
            returned.left_out.append(
                f"{student} submitted no notebook through the exchange, so cannot fetch from it."
            )
    return returned


def _address(record: Record) -> str | None:
    """Give the hash by which a student asks for feedback: of a secret and a notebook's name."""
    from nbgrader.utils import notebook_hash

    for submission in filter(None, [record.counted, *reversed(record.submissions)]):
        if submission.origin.student != record.person.id:
            continue  # A partner fetches their own page by that secret.
        paths = [file.path for file in submission.files if "/" not in file.path]
        stems = [path.removesuffix(".ipynb") for path in paths if path.endswith(".ipynb")]
        if stems and SECRET in paths:
            files = record.store.submission(submission).files
            secret = next(file.data for file in files if file.path == SECRET)
            with suppress(UnicodeDecodeError):
                if secret:
                    name = record.assignment.name if record.assignment.name in stems else stems[0]
                    return str(notebook_hash(secret=secret.decode(), notebook_id=name))
    return None


def _run_step(action: Any) -> None:
    from nbgrader.exchange import ExchangeError

    try:
        action()
    except (ExchangeError, RuntimeError) as error:
        raise GraderError(
            f"nbgrader's exchange refused: {error} Its settings are in nbgrader_config.py."
        ) from None
