"""`check("cost")` in a notebook.

The cells that have been run are run again in a guest, as they will be for the grade. That stops
an endless loop, and leaves the notebook's own variables alone.
"""

import html
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.checks.suite import with_checks
from autograder.desk import text
from autograder.desk.folder import Folder
from autograder.desk.hints import next_hint
from autograder.desk.history import work_so_far
from autograder.desk.judging import check_work
from autograder.errors import GraderError
from autograder.results import Judgement, Verdict
from autograder.sandbox.spawned import Spawner

_COLOURS = {True: "#2e7d32", False: "#c62828", None: "#888888"}


@dataclass(frozen=True, repr=False)
class Shown:
    """Renders in a cell. True when the checks passed."""

    headline: str
    details: str = ""
    passed: bool | None = None

    def __bool__(self) -> bool:
        return bool(self.passed)

    def __repr__(self) -> str:
        return f"{self.headline}\n\n{self.details}".strip()

    def _repr_html_(self) -> str:
        return (
            f'<div style="border-left:4px solid {_COLOURS[self.passed]};padding:.3em .8em">'
            f"<strong>{html.escape(self.headline)}</strong>"
            f'<pre style="white-space:pre-wrap;margin:.5em 0 0">{html.escape(self.details)}</pre>'
            "</div>"
        )


def check(path: Path, name: str | None) -> Shown:
    try:
        shown = _report(_opened(path)[0], _judge(path, name), name)
    except GraderError as error:
        shown = Shown(str(error), passed=False)
    if not shown and os.environ.get("NBGRADER_VALIDATING"):  # Validate sees only exceptions
        raise AssertionError(repr(shown))
    return shown


def hint(path: Path, name: str | None) -> Shown:
    try:
        return Shown("Hints", next_hint(_opened(path)[0], name, lambda: _judge(path, None)))
    except GraderError as error:
        return Shown(str(error), passed=False)


def _judge(path: Path, name: str | None) -> Judgement:
    folder, spawner = _opened(path)
    try:
        if name:
            folder.exercise(name)
        work = work_so_far(folder, name)
        return with_checks(
            folder.assignment,
            folder.suite,
            None,
            lambda checks: check_work(folder, spawner, checks, work, name),
        )
    finally:
        spawner.warm()


def _report(folder: Folder, judgement: Judgement, name: str | None) -> Shown:
    blocks = [] if name else [text.progress(judgement)]
    if not (failing := text.to_fix_first(judgement)):
        headline = f"{name or 'Every exercise'} passes the public checks."
        return Shown(headline, "\n\n".join([*blocks, text.NOT_THE_GRADE]), True)
    if failing.verdict is Verdict.NOT_ATTEMPTED:
        headline, passed = f"{failing.name} is not written yet, or its cell has not been run.", None
    else:
        headline, passed = f"{failing.name} does not pass yet.", False
        blocks.append(text.explain(failing))
    if folder.exercise(failing.name).hints:
        blocks.append(f'For a hint: check("{failing.name}", hint=True)')
    return Shown(headline, "\n\n".join(blocks), passed)


@cache
def _opened(path: Path) -> tuple[Folder, Spawner]:
    folder = Folder.open(path)
    return folder, Spawner(folder.assignment.preload)
