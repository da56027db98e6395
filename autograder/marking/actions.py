"""The routes that change something. Each reads a form, calls one function and redirects."""

from autograder.base.errors import GraderError
from autograder.marking.route import Gone, Route
from autograder.marking.templating import address
from autograder.marking.views import read_spot
from autograder.model.rubric import Criterion
from autograder.staff.hand_marking import lines, marks, rubric_edits, rulings
from autograder.staff.hand_marking.desk import Desk, Unseen
from autograder.staff.hand_marking.undoing import undo


class SetMarker(Route):
    """The marker's own settings."""

    def post(self) -> None:
        """Keep the marker's name, or whether names are hidden."""
        for setting in ("name", "hidden"):
            if (value := self.typed(setting)) is not None:
                self.remember(setting, value)
        self.go_back()


class _OnAnAnswer(Route):
    def sight(self, desk: Desk, item: str, handle: str) -> marks.Sight:
        student, seen = self.student(desk, handle), self.get_body_argument("seen")
        return marks.Sight(student, self.item(desk, item), seen)


class MarkBatch(_OnAnAnswer):
    """The mark of a batch."""

    def post(self, name: str, item: str, handle: str) -> None:
        """Change it for every member."""
        desk, act = self.desk(name), self.typed("act")
        edit = marks.BatchEdit(
            score=self.typed_number("score"),
            comment=self.typed("comment"),
            tick=self.typed("tick") or "",
            untick=self.typed("untick") or "",
            clears_score=self.typed("score") == "",
            keeps_automatic=act == "keep",
            clears=act == "clear",
        )
        marks.mark_batch(desk, self.marker, self.sight(desk, item, handle), edit)
        self.go_back(address(name, "answer", item, handle))


class SetApart(_OnAnAnswer):
    """Whether an answer is marked on its own."""

    def post(self, name: str, item: str, handle: str) -> None:
        """Take it out of its batch, or put it back."""
        desk, apart = self.desk(name), self.typed("act") != "back"
        marks.set_apart(desk, self.marker, self.sight(desk, item, handle), apart=apart)
        self.go_back(address(name, "answer", item, handle))


class CommentOnLine(Route):
    """The comment on one line."""

    def post(self, name: str, item: str, handle: str) -> None:
        """Write, change or remove it."""
        desk, spot = self.desk(name), read_spot(self.get_body_argument("spot"))
        if spot is None:
            raise Gone("There is no such line.")
        comment = "" if self.typed("act") == "remove" else self.typed("comment") or ""
        student, item = self.student(desk, handle), self.item(desk, item)
        seen = self.get_body_argument("seen")
        lines.comment_on_line(desk, self.marker, student, item, spot, comment, seen=seen)
        self.go_back(address(name, "answer", item, handle))


class KeepOpen(_OnAnAnswer):
    """The sign that a marker's page is still open."""

    def post(self, name: str, item: str, handle: str) -> None:
        """Renew the marker's claim, and say if the page is out of date."""
        desk, says = self.desk(name), ""
        sight = self.sight(desk, item, handle)
        batch = desk.queue.batch_of(sight.student, item)
        if self.typed("act") == "leave":
            desk.claims.let_lapse(self.marker)
        elif batch:
            desk.claims.take(self.marker, batch.key)
        try:
            marks.batch_in_sight(desk, sight)
        except Unseen as change:
            says = f"{change} Reload the page to see it."
        self.finish({"says": says})


class EditRubric(Route):
    """The rubric of one exercise or question."""

    def post(self, name: str, item: str) -> None:
        """Add, change or remove an item, or change where the rubric starts."""
        desk = self.desk(name)
        item, seen = self.item(desk, item), self.typed("seen") or ""
        id_, start = self.typed("criterion"), self.typed("start")
        if start:
            rubric_edits.change_start(desk, self.marker, item, start, seen=seen)
        elif id_:
            new = None if self.typed("act") == "remove" else self._criterion(id_)
            rubric_edits.change_criterion(desk, self.marker, item, id_, new, seen=seen)
        else:
            added = self._criterion("")
            rubric_edits.add_criterion(desk, self.marker, item, added.points, added.says)
        self.go_back(address(name))

    def _criterion(self, id_: str) -> Criterion:
        points = self.typed_number("points")
        if points is None:
            raise GraderError("Give the item's points, such as 2, -1 or 0.")
        return Criterion(id_, points, self.typed("says") or "")


class Rule(Route):
    """A ruling on held work."""

    def post(self, name: str, handle: str) -> None:
        """Make the ruling."""
        desk, ruling = self.desk(name), self.get_body_argument("ruling")
        student, seen = self.student(desk, handle), self.get_body_argument("seen")
        rulings.rule(desk, self.marker, student, ruling, self.typed_number("value"), seen=seen)
        self.go_back(address(name))


class Undo(Route):
    """The undoing of an action."""

    def post(self, name: str) -> None:
        """Undo it, and show the answer that it was about unless the form names another page."""
        desk = self.desk(name)
        action = desk.history.find(self.get_body_argument("action"))
        if action is None:
            raise Gone("There is no such action.")
        undo(desk, self.marker, action)
        student = action.students[0] if action.students else ""
        if desk.queue.batch_of(student, action.item):
            self.go_back(address(name, "answer", action.item, desk.queue.handle(student)))
        else:
            self.go_back(address(name))
