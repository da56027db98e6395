"""Makes a work run here as it would in another installation."""

import inspect
from dataclasses import replace

from autograder.judge.portability import guest_side
from autograder.judge.portability.changes import ONE_ELEMENT_ARRAYS
from autograder.judge.portability.conversions import Conversion, find_conversions
from autograder.judge.portability.gaps import Gap
from autograder.judge.portability.runtime import Runtime
from autograder.judge.portability.survey import Survey
from autograder.model.work import SourceFile, Work
from autograder.source.edits import TextEdit, edited


def as_on_older_numpy(work: Work, conversions: list[Conversion]) -> Work:
    """Give a copy of the work in which an array of one element does for a number."""
    edits = [edit for conversion in conversions for edit in conversion.edits]
    return _with_hooks(edited(work, edits), {}, "")


def as_at_the_grader(survey: Survey, gaps: list[Gap], grader: Runtime, here: Runtime) -> Work:
    """Give a copy of the work that fails here wherever it would fail at the grader."""
    edits = [_syntax_error(gap) for gap in gaps if not gap.name]
    lacking = {gap.name: _why_lacking(gap) for gap in gaps if gap.name}
    refusal = ""
    if grader.lacks(ONE_ELEMENT_ARRAYS) and not here.lacks(ONE_ELEMENT_ARRAYS):
        edits += [edit for conversion in find_conversions(survey) for edit in conversion.edits]
        refusal = (
            f"the grader's numpy {grader.versions['numpy']} does not take an array of one element "
            "for a number. Take the number out with `.item()`."
        )
    if not edits and not lacking:
        return survey.work
    return _with_hooks(edited(survey.work, edits), lacking, refusal)


def _why_lacking(gap: Gap) -> str:
    since = f", which {gap.change}" if gap.change else ""
    return f"the grader does not have `{gap.name}`{since}."


def _syntax_error(gap: Gap) -> TextEdit:
    text, start = gap.piece.source.text, gap.piece.later[gap.line].start
    column = len(text[text.rfind("\n", 0, start) + 1 : start].encode())
    return TextEdit(gap.piece.module, gap.line, column, "$")


def _with_hooks(work: Work, lacking: dict[str, str], refusal: str) -> Work:
    modules = [source.module for source in (*work.helpers, work.main)]
    script = f"{inspect.getsource(guest_side)}\ninstall({modules!r}, {lacking!r}, {refusal!r})"
    # Through `exec`, so that an error is placed on the student's line and not on one of these.
    text = f"exec({script!r}, {{'__name__': {guest_side.HOOKS!r}}})\n"
    hooks = SourceFile(f"{guest_side.HOOKS}.py", guest_side.HOOKS, text)
    return replace(work, helpers=(hooks, *work.helpers))
