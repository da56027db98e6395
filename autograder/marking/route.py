"""What every route needs: who is marking, what they typed, and how to answer."""

import math
import re
import secrets
import traceback
from functools import cached_property
from types import TracebackType
from typing import Any
from urllib.parse import quote, unquote

from tornado.web import HTTPError

from autograder.base.errors import GraderError
from autograder.marking.guard import Guarded
from autograder.marking.templating import render
from autograder.staff.hand_marking.claims import Marker
from autograder.staff.hand_marking.desk import Desk, Unseen

MOST_CHARACTERS = 10_000  # in a comment
_COOKIE_DAYS = 180
_OWN_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")


class Gone(GraderError):
    """The address names something that is not there."""


class Route(Guarded):
    """A route for a marker who has passed the guard."""

    @cached_property
    def marker(self) -> Marker:
        """The person who sent this request."""
        if not self.recall("browser"):
            self.remember("browser", secrets.token_hex(8))
        name = self.recall("name") or self.site.default_marker
        return Marker(name, self.recall("browser") or "no cookies")

    @property
    def hides_names(self) -> bool:
        """Whether this marker has asked not to see who wrote what."""
        return bool(self.recall("hidden"))

    def recall(self, setting: str) -> str:
        """Read one of the marker's settings from their browser."""
        text = unquote(self.get_cookie(f"gradekit-{setting}", ""))
        return "".join(filter(str.isprintable, text))[:80].strip()

    def remember(self, setting: str, value: str) -> None:
        """Have the marker's browser keep a setting, so that it outlasts this server."""
        name, text = f"gradekit-{setting}", quote(value[:80], safe="")
        self.set_cookie(name, text, expires_days=_COOKIE_DAYS, httponly=True, samesite="Lax")

    def desk(self, name: str) -> Desk:
        """Give the desk of an assignment that this server serves."""
        if name not in self.site.names:
            raise Gone("This server does not serve that assignment.")
        return self.site.desk(name)

    def student(self, desk: Desk, handle: str) -> str:
        """Find the student whom an address names."""
        if student := desk.queue.student(handle):
            return student
        raise Gone("That student is no longer in the class.")

    def item(self, desk: Desk, item: str) -> str:
        """Check the name of an exercise or question."""
        if item not in desk.queue.records.assignment.items:
            raise Gone("The assignment has no such exercise or question.")
        return item

    def typed(self, field: str) -> str | None:
        """Give the text of a form's field, or None if the form has no such field."""
        text = self.get_body_argument(field, None)
        if text and len(text) > MOST_CHARACTERS:
            raise GraderError(f"That is too long. Keep it to {MOST_CHARACTERS:,} characters.")
        return text and text.replace("\r\n", "\n")

    def typed_number(self, field: str) -> float | None:
        """Read a number as people type it, such as `1,5`. Give None if the field is empty."""
        text = self.typed(field)
        if not text:
            return None
        try:
            value = float(re.sub(r"[−–]", "-", "".join(text.split(maxsplit=1))).replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or re.search(r"\d[\s_]\d", text):
            raise GraderError(f"“{text[:20]}” is not a number. Write it like 2 or 1.5.")
        return value + 0.0  # never -0.0

    @property
    def page_number(self) -> int:
        """Which page of a long list is asked for, from 0."""
        text = self.get_query_argument("page", "")
        return int(text) if re.fullmatch("[0-9]{1,6}", text) else 0

    def show(self, template: str, desk: Desk | None, **values: Any) -> None:
        """Answer with a page."""
        query = {key: self.get_query_argument(key) for key in self.request.query_arguments}
        kept = [f"{k}={quote(query[k], safe='')}" for k in ("kind", "item", "page") if k in query]
        page = render(
            template,
            desk=desk,
            title=self.site.course.settings.title,
            marker=self.marker,
            is_named=bool(self.recall("name")),
            hides_names=self.hides_names,
            here=self.request.path + (f"?{'&'.join(kept)}" if kept else ""),
            **values,
        )
        self.finish(page)

    def go_back(self, otherwise: str = "/") -> None:
        """Send the marker to the page that their form names."""
        back = self.get_body_argument("back", "")
        self.redirect(back if _OWN_ADDRESS.fullmatch(back) else otherwise, status=303)

    def log_exception(
        self,
        typ: type[BaseException] | None,
        value: BaseException | None,
        tb: TracebackType | None,
    ) -> None:
        """Print only faults of our own. The marker is told of the rest."""
        if not isinstance(value, GraderError | HTTPError | OSError):
            traceback.print_exception(value)  # without the address, which may hold the token

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        """Say what went wrong, and what to do about it."""
        error = kwargs["exc_info"][1] if "exc_info" in kwargs else None
        says = "The server ran into a problem of its own. Its terminal has the details."
        if isinstance(error, GraderError):
            self.set_status({Unseen: 409, Gone: 404}.get(type(error), 400))
            says = str(error)
        elif isinstance(error, OSError):
            says = f"{error.filename or 'The records'}: {error.strerror}. Put that right first."
        elif status_code < 500:
            says = "The page does not take that request."
        if isinstance(error, Unseen):
            says += " Nothing was saved. Look at it as it is now, then decide again."
        self.finish(render("problem.html", says=says))
