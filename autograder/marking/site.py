"""What one server serves."""

from contextlib import suppress
from dataclasses import dataclass, field

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.staff.hand_marking.desk import Desk


@dataclass
class Site:
    """The assignments that a server offers for marking, and the token that it asks for."""

    course: Course
    names: list[str]
    token: str
    default_marker: str  # for a browser that has given no name
    _desks: dict[str, Desk] = field(default_factory=dict)
    _unreadable: set[str] = field(default_factory=set)

    def desk(self, name: str) -> Desk:
        """Give an assignment's desk, in step with the records."""
        self._unreadable.add(name)
        if name in self._desks:
            self._desks[name].refresh()
        else:
            self._desks[name] = Desk(self.course, name)
        self._unreadable.remove(name)
        return self._desks[name]

    def keep_up(self) -> None:
        """Take in changes between requests. An error is left for the next request to report."""
        for name in sorted({*self.names} - self._unreadable):
            with suppress(GraderError, OSError):
                self.desk(name)
