"""`check("cost")` in a notebook.

The cells that have been run are run again in a guest, as they will be for the grade. That stops
an endless loop, and leaves the notebook's own variables alone.
"""

import html
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from autograder.checks.suite import with_checks
from autograder.desk import text
from autograder.desk.folder import Folder
from autograder.desk.hints import next_hint
from autograder.desk.session import check_work
from autograder.errors import GraderError
from autograder.intake.helpers import Modules
from autograder.intake.kinds import Kind as FileKind
from autograder.intake.kinds import kind_of
from autograder.intake.magics import plain_python
from autograder.intake.program import Kind, Program
from autograder.intake.text import read_text
from autograder.results import Verdict
from autograder.sandbox.spawned import Spawner
from autograder.work import SourceFile, Work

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
    shown = _checked(path, name)
    if not shown and os.environ.get("NBGRADER_VALIDATING"):  # Validate sees only exceptions
        raise AssertionError(repr(shown))
    return shown


def _checked(path: Path, name: str | None) -> Shown:
    folder, spawner = _opened(path)
    try:
        if name:
            folder.exercise(name)
        work = _work_so_far(folder, name)
        judgement = with_checks(
            folder.assignment,
            folder.suite,
            None,
            lambda checks: check_work(folder, spawner, checks, work, name),
        )
    except GraderError as error:
        return Shown(str(error), passed=False)
    finally:
        spawner.warm()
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


def hint(path: Path, name: str) -> Shown:
    try:
        return Shown("Hints", next_hint(path, _opened(path)[0].exercise(name)))
    except GraderError as error:
        return Shown(str(error), passed=False)


@cache
def _opened(path: Path) -> tuple[Folder, Spawner]:
    folder = Folder.open(path)
    return folder, Spawner(folder.assignment.preload)


def _work_so_far(folder: Folder, name: str | None) -> Work:
    try:
        from IPython.core.getipython import get_ipython
    except ImportError:
        return folder.work()
    if not (shell := get_ipython()) or not shell.history_manager:
        return folder.work()
    cells, offsets, line = [], [], 1
    for number, cell in enumerate(shell.history_manager.input_hist_raw):
        cells.append(plain_python(cell) + "\n")
        offsets.append((line, number))
        line += cells[-1].count("\n")
    main = SourceFile("the notebook as run", "", "".join(cells), tuple(offsets))
    ours = {"check.py", "conftest.py", "test_public.py", *folder.assignment.files}
    files = [f for f in folder.sources() if f.data is not None and f.path not in ours]
    modules = [read_text(file, "") for file in files if kind_of(file.path) is FileKind.MODULE]
    helpers = tuple(Modules(modules).imported_by(main))
    taken = any(helper.module == folder.assignment.name for helper in helpers)
    work = Work(replace(main, module="_" * taken + folder.assignment.name), helpers)
    return _without_experiments(work, folder, [name] if name else [*folder.assignment.exercises])


def _without_experiments(work: Work, folder: Folder, names: list[str]) -> Work:
    """Blank the statements that the exercises do not draw on: plots, training runs, checks."""
    program = Program(work, folder.assignment.exercises)
    statements = [s for s in program.statements if s.module == len(work.helpers)]
    others = [statement for statement in statements if statement.kind is Kind.OTHER]
    values = {name for statement in others for name in statement.defines} - program.functions
    needed = program.reach(names)
    # A loop that fills a table defines nothing, and is known by the table that it uses.
    fillers = [statement for statement in others if statement.uses & values & needed]
    needed = program.reach(needed.union(*(statement.uses for statement in fillers)))
    kept = {
        line
        for statement in statements
        if statement.kind is not Kind.OTHER
        or statement in fillers
        or needed.intersection(statement.defines)
        for line in statement.lines
    }
    dropped = {line for statement in others for line in statement.lines} - kept
    lines = enumerate(work.main.text.split("\n"), 1)
    trimmed = "\n".join("" if number in dropped else line for number, line in lines)
    return replace(work, main=replace(work.main, text=trimmed))
