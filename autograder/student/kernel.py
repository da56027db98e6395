"""`check("cost")` in a notebook.

The cells that have been run are run again in a guest, as they will be for the grade. That stops
an endless loop, and leaves the notebook's own variables alone.
"""

import html
import os
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Self

from autograder.base.errors import GraderError
from autograder.base.wording import joined, listed
from autograder.model.judgement import Judgement, Verdict
from autograder.model.work import Work
from autograder.sandbox.launch.spawned import Spawner
from autograder.source.program import CompiledWork
from autograder.student import text
from autograder.student.folder import Folder
from autograder.student.hints import next_hint
from autograder.student.history import running_shell, without_experiments, work_so_far
from autograder.student.judging import check_work
from autograder.student.preview import version_notice
from autograder.student.saved import OutOfReach, other_definitions, saved_work

_COLOURS = {True: "#2e7d32", False: "#c62828", None: "#888888"}
_SAVE = "Save the notebook, and check again."
_RUN_ALL = (
    "The saved notebook could not be read from here. Before you hand it in, restart the session "
    "and run all its cells."
)
_opened = cache(Folder.open)


@dataclass(frozen=True, repr=False)
class CellReport:
    """What `check()` shows under a cell. It is true when the checks passed."""

    headline: str
    details: str = ""
    passed: bool | None = None

    def adding(self, *blocks: str) -> Self:
        """Give a copy with these paragraphs at the end, leaving out empty ones."""
        return replace(self, details="\n\n".join(filter(None, [self.details, *blocks])))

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


def check(path: Path, exercise: object) -> CellReport:
    """Check the cells as they were run, and then the notebook as it is saved."""
    try:
        folder = _opened(path)
        name = _name_of(exercise, folder)
        running = work_so_far(folder, name)
        judgement = _judge(folder, running, name)
        shown = _with_saved(_report(folder, judgement, name), folder, running, judgement, name)
    except GraderError as error:
        shown = CellReport(str(error), passed=False)
    if not shown and os.environ.get("NBGRADER_VALIDATING"):  # Validate sees only exceptions
        raise AssertionError(repr(shown))
    return shown


def hint(path: Path, exercise: object) -> CellReport:
    """Give an exercise's next hint."""
    try:
        folder = _opened(path)
        name = _name_of(exercise, folder)
        hints = next_hint(folder, name, lambda: _judge(folder, work_so_far(folder, None), None))
        return CellReport("Hints", hints)
    except GraderError as error:
        return CellReport(str(error), passed=False)


def _name_of(exercise: object, folder: Folder) -> str | None:
    """Name the exercise that a student means, who may give the function itself."""
    if exercise is None or (isinstance(exercise, str) and not exercise):
        return None
    if isinstance(exercise, str):
        return folder.exercise(exercise).name
    names, shell = folder.assignment.exercises, running_shell()
    own_name = getattr(exercise, "__name__", None)
    held_by = [name for name in names if shell and shell.user_ns.get(name) is exercise]
    if held_by and own_name not in held_by:
        return held_by[0]
    if not isinstance(own_name, str):
        raise GraderError(f'Give the name of an exercise, as in check("{next(iter(names))}").')
    return folder.exercise(own_name).name


def _judge(folder: Folder, work: Work, name: str | None) -> Judgement:
    spawner = _spawner(folder.assignment.preload)
    use = partial(check_work, folder, spawner, work=work, only=name)
    try:
        return folder.with_checks(use)
    finally:
        spawner.warm()


def _with_saved(
    shown: CellReport, folder: Folder, running: Work, judgement: Judgement, name: str | None
) -> CellReport:
    """Add how the saved file differs. What fails there is no pass, since that is handed in."""
    try:
        saved = saved_work(folder)
        if not saved:
            return shown
        as_saved = _judge(folder, without_experiments(saved, folder, name), name)
    except OutOfReach:
        return shown if name else shown.adding(text.noted(_RUN_ALL))
    except GraderError as error:
        said = shown.adding(text.noted(f"The saved notebook would not be graded. {error} {_SAVE}"))
        return said if name else replace(said, passed=False)
    saved = saved.as_graded(as_saved)
    file, passing = saved.main.name, _passing(judgement)
    checked = [result.name for result in judgement.exercises]
    reached = CompiledWork(running, folder.assignment.exercises).reach(checked)
    notes = other_definitions(saved, running, reached, folder)
    if gained := sorted(_passing(as_saved) - passing):
        notes.append(f"In the saved {file}, {listed(gained)} would pass. Run its cells again.")
    lost = [r for r in as_saved.exercises if r.name in passing - _passing(as_saved)]
    failing = replace(as_saved, exercises=lost).to_fix_first(folder.assignment)
    if not failing:
        return shown.adding(text.noted(*notes, *(doubt.reason for doubt in as_saved.doubts)))
    if name and failing.verdict is Verdict.NOT_ATTEMPTED:  # just written, as is usual
        return shown.adding(text.noted(f"`{name}` is not in the saved {file} yet. {_SAVE}"))
    headline = (
        f"The saved {file} differs from the running kernel: it fails "
        f"{joined(result.name for result in lost)}."
    )
    advice = f"The saved file is what you hand in. {_SAVE} If this stays, mend what it shows:"
    blocks = [advice, text.noted(*notes), text.explain(failing)]
    if shown:
        return CellReport(headline, passed=False).adding(*blocks)
    return shown.adding(headline, *blocks)


def _passing(judgement: Judgement) -> set[str]:
    return {result.name for result in judgement.exercises if result.verdict is Verdict.PASSED}


def _report(folder: Folder, judgement: Judgement, name: str | None) -> CellReport:
    blocks = [] if name else [text.progress(judgement)]
    failing = judgement.to_fix_first(folder.assignment)
    if failing or not name:
        blocks += [text.notes(judgement), text.noted(version_notice(folder, advise=False))]
    if not failing:
        headline = f"{name or 'Every exercise'} passes the public checks."
        return CellReport(headline, passed=not judgement.doubts).adding(*blocks, text.NOT_THE_GRADE)
    if failing.verdict is Verdict.NOT_ATTEMPTED and not failing.where:
        headline, passed = f"{failing.name} is not written yet, or its cell has not been run.", None
    else:
        headline, passed = f"{failing.name} does not pass yet.", False
        blocks.append(text.explain(failing))
    if folder.exercise(failing.name).hints:
        blocks.append(f'For a hint: check("{failing.name}", hint=True)')
    return CellReport(headline, passed=passed).adding(*blocks)


@cache
def _spawner(preload: tuple[str, ...]) -> Spawner:
    """Give the one spawner of this kernel, which keeps a guest warm between checks."""
    return Spawner(preload)
