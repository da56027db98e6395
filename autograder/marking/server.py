"""Serves the marking page on this machine's loopback address."""

import asyncio
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tornado.httpserver import HTTPServer
from tornado.ioloop import PeriodicCallback
from tornado.netutil import bind_sockets
from tornado.web import Application, url

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.marking import actions, screens
from autograder.marking.guard import NoSuchPage
from autograder.marking.site import Site
from autograder.marking.templating import render
from autograder.nbgrader.opening import open_class
from autograder.staff.hand_marking.publisher import publishing

USUAL_PORT = 8765
_LOOPBACK = "127.0.0.1"
_MOST_BYTES = 2_000_000  # in a request
_REFRESH_MS = 2000  # so that no request has much to catch up on
_PART = "([^/]+)"
_DESK = f"/a/{_PART}"
_ANSWER = f"{_DESK}/answer/{_PART}/{_PART}"
_STUDENT = f"{_DESK}/student/{_PART}"
_ROUTES = [
    url("/", screens.Queues),
    url("/marker", actions.SetMarker),
    url(_DESK, screens.Queues),
    url(f"{_DESK}/held", screens.Held),
    url(f"{_DESK}/list", screens.LaneList),
    url(f"{_DESK}/next", screens.NextAnswer),
    url(f"{_DESK}/find", screens.FindStudent),
    url(f"{_DESK}/history", screens.HistoryList),
    url(f"{_DESK}/undo", actions.Undo),
    url(f"{_DESK}/rubric/{_PART}", actions.EditRubric),
    url(_ANSWER, screens.AnswerScreen),
    url(f"{_ANSWER}/mark", actions.MarkBatch),
    url(f"{_ANSWER}/apart", actions.SetApart),
    url(f"{_ANSWER}/line", actions.CommentOnLine),
    url(f"{_ANSWER}/open", actions.KeepOpen),
    url(_STUDENT, screens.StudentScreen),
    url(f"{_STUDENT}/rule", actions.Rule),
    url(f"{_STUDENT}/file/{_PART}", screens.FileDownload),
]


def serve(
    course: Course,
    name: str | None,
    *,
    by: str,
    port: int | None,
    opens_browser: bool,
    announce: Callable[[str, int], None],
) -> None:
    """Serve one assignment, or all, until interrupted. `announce` is told the address and port."""
    names = [name] if name else course.assignment_names()
    course.require_records()
    if name:
        open_class(course, name)  # so that a slip in it is reported here, and not on the page
    site, sockets = Site(course, names, secrets.token_hex(24), by), _listen(port)
    port = sockets[0].getsockname()[1]
    address = f"http://{_LOOPBACK}:{port}/?token={site.token}"
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        stack.enter_context(publishing(course, names))
        stack.callback(sockets[0].close)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        announce(address, port)
        if opens_browser:
            stack.enter_context(_opened_in_a_browser(address))
        asyncio.run(_run(site, sockets))


def _listen(port: int | None) -> list[socket.socket]:
    try:
        return bind_sockets(USUAL_PORT if port is None else port, _LOOPBACK)
    except OSError as error:
        if port is None:
            return _listen(0)
        raise GraderError(
            f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
        ) from None


async def _run(site: Site, sockets: list[socket.socket]) -> None:
    application = Application(
        list(_ROUTES),
        default_handler_class=NoSuchPage,
        log_function=lambda handler: None,  # an address may hold the token
        site=site,
    )
    HTTPServer(application, max_body_size=_MOST_BYTES).add_sockets(sockets)
    # Stopping in the event loop lets a request that is under way finish.
    stopped = asyncio.Event()
    site.keep_up()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    PeriodicCallback(site.keep_up, _REFRESH_MS).start()
    await stopped.wait()


@contextmanager
def _opened_in_a_browser(address: str) -> Iterator[None]:
    """Open a private file that leads to the address, since others can read a command line."""
    with tempfile.TemporaryDirectory(prefix="gradekit-") as folder:
        page = Path(folder, "marking.html")
        page.write_text(render("opening.html", target=address), encoding="utf-8")
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield
