"""The routes that show something."""

import re

from autograder.base.errors import GraderError
from autograder.marking import views
from autograder.marking.route import Gone, Route
from autograder.marking.templating import address
from autograder.model.submission import SubmittedFile
from autograder.staff.hand_marking.desk import Desk
from autograder.staff.hand_marking.lanes import Lane, LaneName
from autograder.staff.hand_marking.likeness import AnswerKind
from autograder.staff.hand_marking.submissions import attempts_of, file_named

_HELD_IN_THE_QUEUE = 8
_HELD_ON_A_PAGE = 25
_ROWS_ON_A_PAGE = 100


class Queues(Route):
    """The queue of one assignment, or of all that are served."""

    def get(self, name: str = "") -> None:
        """Show what needs a person. An assignment that cannot be read spoils only its own part."""
        queues, uncollected, problems = [], [], {}
        for each in [name] if name else self.site.names:
            try:
                desk = self.desk(each)
                if not desk.queue.records.origins:
                    uncollected.append(each)
                    continue
                desk.claims.release(self.marker)
                held = views.held_views(desk.queue, 0, _HELD_IN_THE_QUEUE, self.hides_names)
                taken = desk.claims.of_others(self.marker)
                queues.append(views.QueueView(desk, held, taken, self.hides_names))
            except GraderError as error:
                if name:
                    raise
                problems[each] = str(error)
        desks = [queue.desk for queue in queues]
        self.show(
            "queue.html",
            views.last_used(desks, self.marker),
            queues=queues,
            uncollected=uncollected,
            problems=problems,
            ran_out=bool(self.get_query_argument("done", "")),
        )


class Held(Route):
    """All the held work of one assignment."""

    def get(self, name: str) -> None:
        """Show one page of it."""
        desk = self.desk(name)
        paging = views.Paging.of(self.page_number, _HELD_ON_A_PAGE, len(desk.queue.to_rule_on))
        held = views.held_views(desk.queue, paging.start, paging.size, self.hides_names)
        self.show("held.html", desk, held=held, paging=paging)


class _InALane(Route):
    def lane(self, desk: Desk) -> Lane | None:
        kind, item = self.get_query_argument("kind", ""), self.get_query_argument("item", "")
        if kind not in list(AnswerKind):
            return None
        item = "" if kind == AnswerKind.FAILED else self.item(desk, item)
        return desk.queue.lane(LaneName(AnswerKind(kind), item))


class LaneList(_InALane):
    """Every batch of one lane."""

    def get(self, name: str) -> None:
        """Show one page of them."""
        desk = self.desk(name)
        lane = self.lane(desk)
        if lane is None:
            raise Gone("There is no such list.")
        desk.claims.release(self.marker)
        paging = views.Paging.of(self.page_number, _ROWS_ON_A_PAGE, len(lane))
        self.show(
            "list.html",
            desk,
            lane=lane,
            paging=paging,
            taken=desk.claims.of_others(self.marker),
            author=lambda student: views.author_of(desk.queue, student, self.hides_names),
        )


class NextAnswer(_InALane):
    """The next unmarked batch that nobody else has open."""

    def get(self, name: str) -> None:
        """Claim it and go there, or go to the queue if there is none."""
        desk = self.desk(name)
        student = desk.queue.student(self.get_query_argument("after", "")) or ""
        after = desk.queue.batch_of(student, self.get_query_argument("item", ""))
        lane = desk.queue.lane_of(after) if after else self.lane(desk)
        batch = desk.hand_out(self.marker, lane, after)
        target = address(name, done=1)
        if batch:
            first = (batch.offered or batch.seats)[0].student
            target = address(name, "answer", batch.item, desk.queue.handle(first))
        self.redirect(target, status=303)


class AnswerScreen(Route):
    """The batch that one student's answer is in."""

    def get(self, name: str, item: str, handle: str) -> None:
        """Show its members and its mark, and claim it."""
        desk = self.desk(name)
        student = self.student(desk, handle)
        batch = desk.queue.batch_of(student, self.item(desk, item))
        if batch is None:  # as when new work has come, and is not graded yet
            self.redirect(address(name, "student", handle), status=303)
            return
        view = views.batch_view(desk.queue, batch, student, self.page_number, self.hides_names)
        other = desk.claims.of_others(self.marker).get(batch.key)
        desk.show(self.marker, batch)
        editing = self.get_query_argument("line", "")
        self.show("answer.html", desk, view=view, batch=batch, other=other, editing=editing)


class FindStudent(Route):
    """The search for one student."""

    def get(self, name: str) -> None:
        """Go to the student with this id, address or name."""
        desk = self.desk(name)
        student = desk.queue.records.find_all(self.get_query_argument("who", "")[:200])[0]
        self.redirect(address(name, "student", desk.queue.handle(student)), status=303)


class StudentScreen(Route):
    """All of one student's work."""

    def get(self, name: str, handle: str) -> None:
        """Show their holds, marks and files."""
        desk = self.desk(name)
        record = desk.queue.records.record(self.student(desk, handle))
        held = views.held_view(desk.queue, record, self.hides_names)
        self.show("student.html", desk, held=held, record=record, attempts=attempts_of(record))


class FileDownload(Route):
    """A file that a student handed in."""

    def get(self, name: str, handle: str, key: str) -> None:
        """Send it to be saved. The browser is told never to show it as a page."""
        desk = self.desk(name)
        file = file_named(desk.queue.records.record(self.student(desk, handle)), key)
        if file is None or file.data is None:
            raise Gone("There is no such file.")
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Security-Policy", "sandbox; default-src 'none'")
        self.set_header("Content-Disposition", f'attachment; filename="{_saved_as(handle, file)}"')
        self.finish(file.data)


def _saved_as(handle: str, file: SubmittedFile) -> str:
    suffix = re.search(r"\.[A-Za-z0-9]{1,8}\Z", file.path)
    return f"student-{handle[:6]}{suffix[0] if suffix else ''}"


class HistoryList(Route):
    """What every marker has done."""

    def get(self, name: str) -> None:
        """Show one page of it, newest first."""
        desk = self.desk(name)
        paging = views.Paging.of(self.page_number, _ROWS_ON_A_PAGE, len(desk.history.actions))
        actions = desk.history.actions[::-1][paging.start : paging.start + paging.size]
        others = [each for each in self.site.names if each != name]
        self.show("history.html", desk, actions=actions, paging=paging, others=others)
