"""Keeps feedback pages, formgrader's notebooks and the gradebook in step with the records."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from autograder import __version__
from autograder.base.digests import digest
from autograder.base.files import ends_with, write_atomically
from autograder.course.directory import Course
from autograder.model.grade import Grade, Status
from autograder.nbgrader.formgrader.folders import Folders
from autograder.nbgrader.gradebook.mirror import Mirror
from autograder.nbgrader.opening import open_class, open_records
from autograder.records.class_records import ClassRecords
from autograder.records.disk import Busy
from autograder.records.record import Record
from autograder.records.store import Store


def _write_page(course: Course, grade: Grade) -> bool:
    """Write the page unless its last line says that it shows this grade. Say if it was written."""
    path = course.feedback_page(grade.assignment.name, grade.person.id)
    # A fault's text is not on the page, and may differ from run to run.
    holds = [replace(hold, remedy="", detail="") for hold in grade.holds]
    shown = replace(grade, judgement=None, holds=holds) if grade.status is Status.HELD else grade
    stamp = f"\n<!-- {digest([shown, course.settings.title, __version__])} -->\n".encode()
    if ends_with(path, stamp):
        return False
    from autograder.pages.feedback import feedback_page

    write_atomically(path, feedback_page(grade, course.settings.title).encode() + stamp)
    return True


class Publisher:
    """Writes each student's page and notebook at once, and the gradebook at the end."""

    def __init__(self, class_records: ClassRecords) -> None:
        self._course, self._people = class_records.course, class_records.people
        self._folders = Folders(class_records.course, class_records.assignment)
        self._mirror = Mirror(class_records)
        self._class_records = class_records
        self.changed: set[str] = set()  # whose pages were out of date

    def prepare(self) -> None:
        """Load now what the first new page and notebook would wait for."""
        import autograder.nbgrader.formgrader.view  # noqa: F401
        from autograder.pages.feedback import load_templates

        load_templates()

    def add(self, record: Record) -> None:
        """Write a student's page and notebook, and queue their scores for the gradebook."""
        if record.person.id in self._people or record.grade.status is not Status.MISSING:
            if _write_page(self._course, record.grade):
                self.changed.add(record.person.id)
        else:  # all that was known of them has been set aside
            page = self._course.feedback_page(record.assignment.name, record.person.id)
            page.unlink(missing_ok=True)
            self.changed.add(record.person.id)
        self._folders.write(record)
        self._mirror.add(record)

    def finish(self) -> list[str]:
        """Write the gradebook. Name the later assignments that moved slip days have changed."""
        self.write_gradebook()
        class_records = self._class_records
        if not (self.changed and class_records.ledger.is_in_use):
            return []
        names = self._course.names_by_due_date()
        later = names[names.index(class_records.assignment.name) + 1 :]
        term_ids = set(map(class_records.seating.term_id, self.changed - class_records.dropped))
        return publish_again(self._course, later, term_ids)

    def write_gradebook(self) -> None:
        """Write the queued scores."""
        self._mirror.write()


def publish_again(course: Course, names: list[str], term_ids: set[str]) -> list[str]:
    """Renew the pages that these students have, and name the assignments where any changed.

    One that another command is working on is passed over: `feedback` renews it before it goes out.
    """
    changed, class_records = [], None
    for name in names:
        if not Store(open_records(course), name).folders():
            continue
        class_records = class_records.beside(name) if class_records else open_class(course, name)
        with suppress(Busy), class_records.store.disk.writing(name):
            output = Publisher(class_records)
            for term_id in sorted(term_ids):
                for student in class_records.ids_by_term_id.get(term_id, []):
                    if course.feedback_page(name, student).exists():
                        output.add(class_records.record(student))
            output.write_gradebook()
            changed += [name] if output.changed else []
    return changed


def bring_up_to_date(course: Course, name: str, students: Iterable[str] | None = None) -> list[str]:
    """Publish again after a mark, an extension or the policy has changed. No student code runs.

    It names the later assignments that changed too, because slip days moved.
    """
    class_records = open_class(course, name)
    with class_records.store.disk.writing(name):
        output = Publisher(class_records)
        for student in class_records.people if students is None else students:
            output.add(class_records.record(student))
        return output.finish()
