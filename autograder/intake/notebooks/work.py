"""Turns a student's notebooks into the steps that are run, with the course's own cells restored."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.base.wording import joined
from autograder.intake import limits
from autograder.intake.choice import Choice, say_left_out
from autograder.intake.entries import Unreadable
from autograder.intake.kinds import (
    SOURCES,
    FileKind,
    is_checkpoint,
    kind_of,
    plain_name,
    released_names,
)
from autograder.intake.module_files import module_name
from autograder.intake.notebooks.alignment import Aligned, align
from autograder.intake.notebooks.finding import HandedIn, find_notebooks
from autograder.intake.notebooks.release import answer_spans, item_name, released_cells
from autograder.intake.notebooks.saved import SavedCell
from autograder.intake.text import NotebookCell, read_text, source_of_cells
from autograder.model.assignment import Assignment
from autograder.model.submission import SubmittedFile
from autograder.model.work import SourceFile, Step, Work

_IMPORT = re.compile(r"(from [\w.]+ )?import [\w.,* ]+(#.*)?")
_MAX_NOTES = 20


def find_notebook_work(
    files: list[SubmittedFile], assignment: Assignment, starter: Mapping[str, str]
) -> Choice:
    """Give the work in a submission's notebooks. A notebook that is missing is not attempted."""
    found = find_notebooks(files, starter)
    if found.held:
        return Choice(None, found.held, ignored=say_left_out(found.left_out))
    if not found.chosen:
        others = {file.path: file.unread or "it is not a notebook" for file in files}
        held = [f"No file holds the work of {joined(starter)}."]
        return Choice(None, " ".join(held + say_left_out(others | found.left_out)[:3]))

    sources, steps, notes, is_stub = [], {}, [], True
    for name, notebook in found.chosen.items():
        cells = _without_spare_copies(align(released_cells(starter[name]), notebook.cells))
        steps[name] = tuple(_steps(name, cells, assignment))
        code = [NotebookCell(s.number, s.text, is_code=True) for s in steps[name] if not s.fixed]
        sources.append(source_of_cells(name, PurePosixPath(name).stem, code))
        notes += [f"{name}, cell {number}: {says}" for number, says in _accidents(cells)]
        is_stub &= notebook.contents == HandedIn(name, released_cells(starter[name])).contents
    first = next(iter(found.chosen.values()))
    work = Work(sources[0], tuple(sources[1:]), first.path, tuple(notes[:_MAX_NOTES]), steps=steps)
    work = _with_own_files(work, files, assignment, "".join(starter.values()))
    given_code = "".join(
        c.text for text in starter.values() for c in released_cells(text) if c.is_code
    )
    saved = {file.path: file.data or b"" for file in files}
    read = {name: saved[each.path] for name, each in found.chosen.items() if name in given_code}
    work = replace(work, data=work.data | read)  # as a test may read the notebook's own file
    repairs = [
        f"{found.chosen[name].path} was graded as {name}."
        if name in found.chosen
        else f"{name} was missing."
        for name in starter
        if name not in found.chosen or found.chosen[name].path != name
    ]
    return Choice(work, repairs=repairs, ignored=say_left_out(found.left_out), is_stub=is_stub)


def _without_spare_copies(cells: list[Aligned]) -> list[Aligned]:
    """Leave out unchanged copies of tests and answer cells. A stub's copy would undo an answer."""
    graded = [pair.released for pair in cells if pair.released and pair.released.grade_id]
    copied = {cell.words for cell in graded if cell.is_answer or cell.grading.get("grade")}
    return [p for p in cells if p.released or (p.theirs and p.theirs.words not in copied)]


def _steps(notebook: str, cells: list[Aligned], assignment: Assignment) -> Iterator[Step]:
    tests = {t.id.partition("/")[0] for t in assignment.tests}
    unrun = {
        pair.theirs.number: question
        for question, span in answer_spans(notebook, cells, assignment.questions).items()
        if not any(pair.theirs and pair.theirs.outputs for pair in span)
        for pair in span
        if pair.theirs and not pair.is_untouched
    }
    for pair in cells:
        theirs, released = pair.theirs, pair.released
        if released and released.is_fixed:
            if released.is_code:
                if theirs and (imports := _added_imports(theirs, released)).strip():
                    yield Step(theirs.number, imports)
                yield Step(fixed=item_name(notebook, released.grade_id, tests))
        elif theirs and theirs.words and (theirs.is_code or _is_code_answer(released)):
            yield Step(
                theirs.number,
                theirs.text if theirs.is_code else _without_fences(theirs.text),
                is_answer=_is_code_answer(released),
                is_untouched=pair.is_untouched,
                shown_for=unrun.get(theirs.number, ""),
            )


def _added_imports(theirs: SavedCell, released: SavedCell) -> str:
    """Give the imports that a student has put in a cell of the course's, each on its own line."""
    lines = theirs.text.split("\n")
    added = {
        line for line in lines if _IMPORT.fullmatch(line) and line.strip() not in released.lines
    }
    return "\n".join(line if line in added else "" for line in lines)


def _is_code_answer(released: SavedCell | None) -> bool:
    return bool(released and released.is_answer and released.is_code)


def _without_fences(text: str) -> str:
    return "\n".join("" if line.startswith("```") else line for line in text.split("\n"))


def _accidents(cells: list[Aligned]) -> Iterator[tuple[int, str]]:
    for pair in cells:
        theirs, released = pair.theirs, pair.released
        if not (theirs and released and released.is_code):
            continue
        if released.is_answer and not theirs.is_code:
            yield theirs.number, "this is not a code cell. It was run all the same."
        elif released.is_fixed and not pair.is_untouched:
            yield theirs.number, "this cell is the course's, so it was run in its original form."


def _with_own_files(
    work: Work, files: list[SubmittedFile], assignment: Assignment, handout: str
) -> Work:
    """Add the student's own modules from beside the notebook, and any data that is named."""
    folder, released = PurePosixPath(work.path).parent, released_names(assignment)
    nearby = {
        PurePosixPath(file.path).relative_to(folder).as_posix(): file
        for file in files
        if PurePosixPath(file.path).is_relative_to(folder) and not is_checkpoint(file.path)
    }
    modules: list[SourceFile] = []
    for path, file in nearby.items():
        is_own = kind_of(path) is FileKind.MODULE and plain_name(path) not in released
        if is_own and len(modules) < limits.SUBMISSION_SOURCES:
            with suppress(Unreadable):
                modules.append(replace(read_text(file, module_name(path)), name=path))
    cells = (step.text for steps in work.steps.values() for step in steps)
    text = "\n".join([handout, *cells, *(module.text for module in modules)])
    data = {
        path: file.data
        for path, file in nearby.items()
        if file.data is not None and kind_of(path) not in SOURCES and path not in assignment.files
        if PurePosixPath(path).name in text
    }
    return replace(work, helpers=(*work.helpers, *modules), data=data)
